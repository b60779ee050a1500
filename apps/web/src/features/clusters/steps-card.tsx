"use client";

import type { StepStatus } from "@airfield/domain";
import { Circle, CircleAlert, CircleCheck, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { inPortalWords } from "@/api/portal-words.ts";
import { Card } from "@/components/card.tsx";
import { cn } from "@/components/class-names.ts";
import { LoadingState } from "@/components/states.tsx";
import { RelativeTime, useNow } from "@/components/time.tsx";
import { elapsedTime } from "@/components/time-words.ts";
import { latestRun, spanOf } from "./step-timeline.ts";

const looks: Record<StepStatus["state"], { icon: LucideIcon; colour: string; bar: string }> = {
  pending: { icon: Circle, colour: "text-muted/50", bar: "" },
  running: { icon: LoaderCircle, colour: "text-info motion-safe:animate-spin", bar: "bg-info" },
  blocked: { icon: CircleAlert, colour: "text-warning", bar: "bg-warning" },
  done: { icon: CircleCheck, colour: "text-success", bar: "bg-accent/80" },
};

export function StepsCard({ steps }: { steps: readonly StepStatus[] }): ReactNode {
  const done = steps.filter(({ state }) => state === "done").length;
  const now = useNow(steps.some(({ state }) => state === "running") ? 200 : 1000);
  const run = latestRun(steps, now);
  const total = run.end - run.start;
  const share = (ms: number): string => `${(99 * ms) / Math.max(total, 1)}%`;
  const summary = steps.length > 0 && (
    <p className="text-[13px] text-muted tabular-nums">
      {done < steps.length ? (
        `${done} of ${steps.length} done · ${elapsedTime(total)}`
      ) : (
        <>
          Took {elapsedTime(total)} · <RelativeTime time={new Date(run.end).toISOString()} />
        </>
      )}
    </p>
  );
  return (
    <Card flush title="Steps" actions={summary}>
      {steps.length === 0 && <LoadingState />}
      <ol className="px-4 py-2 empty:hidden">
        {steps.map((step) => {
          const { icon: Icon, colour, bar } = looks[step.state];
          const span = spanOf(step, now);
          const drawn = run.spans.find(({ name }) => name === step.name);
          return (
            <li
              key={step.name}
              className="grid grid-cols-[1rem_minmax(0,1fr)_22%_auto] items-center gap-x-2.5 py-[5px] text-[13px]"
            >
              <Icon role="img" aria-label={step.state} className={cn("size-4", colour)} />
              <span className={cn(step.state === "pending" && "text-muted")}>{step.title}</span>
              <span className="relative h-1.5 rounded-full bg-subtle">
                {drawn && (
                  <span
                    className={cn("absolute inset-y-0 min-w-1.5 rounded-full", bar)}
                    style={{ left: share(drawn.start - run.start), width: share(drawn.end - drawn.start) }}
                  />
                )}
              </span>
              <span
                title={span && !drawn ? "In an earlier run" : undefined}
                className={cn("w-17 whitespace-nowrap text-right text-xs tabular-nums", !drawn && "text-muted")}
              >
                {span && elapsedTime(span.end - span.start)}
              </span>
              {step.state === "blocked" && (
                <p className="wrap-anywhere col-span-3 col-start-2 text-warning text-xs">
                  {inPortalWords(step.message)}
                </p>
              )}
            </li>
          );
        })}
      </ol>
    </Card>
  );
}
