"use client";

import { type ComponentName, componentName } from "@airfield/domain";
import { useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { describeError } from "@/api/errors.ts";
import { useTRPC } from "@/api/trpc.ts";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { Checkbox, SearchInput, Select } from "@/components/controls.tsx";
import { Notice } from "@/components/notice.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import { useCluster } from "@/features/cluster-parts/cluster-context.ts";
import { componentTitles } from "@/features/cluster-parts/titles.ts";

const componentFlags: Record<ComponentName, string> = {
  apiServer: "api-server",
  controllerManager: "controller-manager",
  scheduler: "scheduler",
};
const followMs = 3000;

/** klog starts each line with its severity and the date. */
function severityColour(line: string): string | undefined {
  if (/^([EF]\d{4} |Error:)/.test(line)) return "text-danger";
  return /^W\d{4} /.test(line) ? "text-warning" : undefined;
}

function Lines({ lines }: { lines: string[] }): ReactNode {
  const pane = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) pane.current?.scrollTo({ top: pane.current.scrollHeight });
  });
  return (
    <div
      ref={pane}
      role="log"
      aria-label="Log lines"
      aria-live="off"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a pane that scrolls must be reachable by keyboard
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        atEnd.current = scrollHeight - scrollTop - clientHeight < 24;
      }}
      className="max-h-[max(20rem,100dvh-21rem)] overflow-y-auto p-4 font-mono text-xs leading-5 -outline-offset-2!"
    >
      {lines.map((line, index) => (
        <p key={index} className={`wrap-anywhere whitespace-pre-wrap pl-4 -indent-4 ${severityColour(line) ?? ""}`}>
          {line}
        </p>
      ))}
    </div>
  );
}

export function LogsView(): ReactNode {
  const trpc = useTRPC();
  const { cluster, ref, refusal, command } = useCluster();
  const crashed = cluster.status.components.find(({ lastLogLines }) => lastLogLines.length > 0);
  const [component, setComponent] = useState(crashed?.name ?? "apiServer");
  const [tail, setTail] = useState(200);
  const [follow, setFollow] = useState(true);
  const [filter, setFilter] = useState("");
  const logs = useQuery(
    trpc.clusters.logs.queryOptions(
      { ...ref, component, tail },
      { meta: { live: false }, refetchInterval: follow && followMs, refetchOnWindowFocus: follow },
    ),
  );
  const hint = <CliHint command={command("logs", "--component", componentFlags[component], "--tail", String(tail))} />;
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <Select
          aria-label="Component"
          value={component}
          onChange={(event) => setComponent(componentName.parse(event.target.value))}
        >
          {componentName.options.map((name) => (
            <option key={name} value={name}>
              {componentTitles[name]}
            </option>
          ))}
        </Select>
        <Select aria-label="Lines" value={tail} onChange={(event) => setTail(Number(event.target.value))}>
          {[200, 1000, 2000].map((count) => (
            <option key={count} value={count}>
              Last {count} lines
            </option>
          ))}
        </Select>
        <SearchInput label="Filter these lines" onSearch={setFilter} />
        <div className="px-2">
          <Checkbox label="Follow" checked={follow} onChange={(event) => setFollow(event.target.checked)} />
        </div>
      </div>
      {logs.isRefetchError && (
        <Notice tone="warning" title="These lines may be out of date">
          {describeError(logs.error)}
        </Notice>
      )}
      <Card flush footer={hint}>
        <QueryState query={logs}>
          {({ lines }) => {
            const shown = lines.filter((line) => line.toLowerCase().includes(filter.toLowerCase()));
            if (shown.length > 0) return <Lines key={component} lines={shown} />;
            const none = refusal("connect") ? "Nothing runs, so nothing is logged" : "Nothing logged yet";
            return <EmptyState icon={ScrollText} title={lines.length > 0 ? "No line matches" : none} />;
          }}
        </QueryState>
      </Card>
    </>
  );
}
