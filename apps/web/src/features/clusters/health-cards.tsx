import { type ClusterStatus, type ComponentStatus, type Condition, isStale, staleReason } from "@airfield/domain";
import { CircleAlert, CircleCheck, CircleDashed } from "lucide-react";
import type { ReactNode } from "react";
import { withoutCommands } from "@/api/portal-words.ts";
import { Badge } from "@/components/badge.tsx";
import { Card } from "@/components/card.tsx";
import { CodeBlock } from "@/components/code-block.tsx";
import { Disclosure } from "@/components/disclosure.tsx";
import { RelativeTime } from "@/components/time.tsx";
import { componentTitles } from "@/features/cluster-parts/titles.ts";

function ComponentRow({ component, stale }: { component: ComponentStatus; stale: boolean }): ReactNode {
  const { name, wanted, ready, restarts, lastLogLines } = component;
  const short = lastLogLines.length > 0 ? "danger" : "info";
  const tone = ready >= wanted && ready > 0 ? "success" : short;
  return (
    <li className="space-y-2 px-4 py-2.5">
      <div className="flex items-center gap-3 text-[13px]">
        <span className="flex-1 font-medium">{componentTitles[name]}</span>
        <span className={restarts > 0 ? "text-warning" : "text-muted"}>
          {restarts === 1 ? "1 restart" : `${restarts} restarts`}
        </span>
        <Badge dot tone={stale ? undefined : tone} className="tabular-nums">
          {ready}/{wanted} ready
        </Badge>
      </div>
      {lastLogLines.length > 0 && (
        <>
          <p className="text-muted text-xs">The last lines before it exited:</p>
          <CodeBlock text={lastLogLines.join("\n")} label="the log lines" />
        </>
      )}
    </li>
  );
}

export function ComponentsCard({ status }: { status: ClusterStatus }): ReactNode {
  const { components } = status;
  const stale = isStale(status);
  if (components.length === 0) return null;
  return (
    <Card flush title={stale ? "Components, as last seen" : "Components"}>
      <ul className="divide-y">
        {components.map((component) => (
          <ComponentRow key={component.name} component={component} stale={stale} />
        ))}
      </ul>
    </Card>
  );
}

function ConditionIcon({ status, reason }: Condition): ReactNode {
  const label = { role: "img", "aria-label": status };
  if (status === "True") return <CircleCheck {...label} className="mt-0.5 size-4 text-success" />;
  if (status === "False" && !["InProgress", "Asleep", "FallingAsleep"].includes(reason)) {
    return <CircleAlert {...label} className="mt-0.5 size-4 text-danger" />;
  }
  return <CircleDashed {...label} className="mt-0.5 size-4 text-muted" />;
}

function ConditionList({ conditions }: { conditions: readonly Condition[] }): ReactNode {
  return (
    <ul className="divide-y">
      {conditions.map((condition) => (
        <li key={condition.type} className="grid grid-cols-[1rem_minmax(0,1fr)_auto] gap-x-2.5 px-4 py-2.5 text-[13px]">
          <ConditionIcon {...condition} />
          <p className="font-medium">
            {condition.type}
            {condition.status !== "True" && <span className="font-normal text-muted"> · {condition.reason}</span>}
          </p>
          <span className="text-muted text-xs">
            {condition.reason !== staleReason && <RelativeTime time={condition.lastTransitionTime} />}
          </span>
          <p className="wrap-anywhere col-span-2 col-start-2 text-muted">{withoutCommands(condition.message)}</p>
        </li>
      ))}
    </ul>
  );
}

export function ConditionsCard({ conditions }: { conditions: readonly Condition[] }): ReactNode {
  if (conditions.length === 0) return null;
  const fine = conditions.filter(({ type, status }) => status === "True" && type !== "Ready");
  return (
    <Card flush title="Conditions">
      <ConditionList conditions={conditions.filter((condition) => !fine.includes(condition))} />
      {fine.length > 0 && (
        <div className="border-t px-1">
          <Disclosure title={`${fine.length} more, all fine`}>
            <div className="-mx-4 -mb-4">
              <ConditionList conditions={fine} />
            </div>
          </Disclosure>
        </div>
      )}
    </Card>
  );
}
