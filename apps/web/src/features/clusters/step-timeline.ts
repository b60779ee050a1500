import type { StepStatus } from "@airfield/domain";

export interface Span {
  name: string;
  start: number;
  end: number;
}

const pauseBetweenRunsMs = 3000;

export function spanOf({ name, startedAt, finishedAt }: StepStatus, now: number): Span | undefined {
  if (startedAt === null) return undefined;
  const start = Date.parse(startedAt);
  // The browser's clock may be behind the server's.
  return { name, start, end: Math.max(start, finishedAt === null ? now : Date.parse(finishedAt)) };
}

/** A later change repeats only some steps. Drawn on one scale with those of the creation, all would be specks. */
export function latestRun(steps: readonly StepStatus[], now: number): { start: number; end: number; spans: Span[] } {
  const spans = steps.flatMap((step) => spanOf(step, now) ?? []).sort((a, b) => a.start - b.start);
  let run = { start: 0, end: 0, spans: [] as Span[] };
  for (const span of spans) {
    if (span.start > run.end + pauseBetweenRunsMs) run = { start: span.start, end: span.end, spans: [] };
    run.spans.push(span);
    run.end = Math.max(run.end, span.end);
  }
  return run;
}
