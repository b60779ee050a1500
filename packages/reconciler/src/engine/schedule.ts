import type { WorkQueue } from "@airfield/jobs";
import type { ReconcilerServices } from "../ports.ts";
import { backoffMs } from "./backoff.ts";
import type { StepOutcome } from "./step.ts";

export interface Retry {
  /** Null when every step is done. */
  at: Date | null;
  attempts: number;
}

export function retryAfter(outcomes: readonly StepOutcome[], attemptsBefore: number, now: Date): Retry {
  const attempts = outcomes.some(({ result }) => result.state === "blocked") ? attemptsBefore + 1 : 0;
  const delays = outcomes.flatMap(({ result }) => (result.state === "waiting" ? [result.retryInMs] : []));
  if (attempts > 0) delays.push(backoffMs(attempts));
  return { at: delays.length === 0 ? null : new Date(now.getTime() + Math.min(...delays)), attempts };
}

export const sweepIntervalMs = 1000;

/** Spares a short wait the sweep's interval. The timer is only a shortcut: the time also stands in Postgres. */
export function enqueueAt({ jobs, clock }: ReconcilerServices, queue: WorkQueue, id: string, at: Date | null): void {
  const delayMs = at === null ? Number.POSITIVE_INFINITY : Math.max(0, at.getTime() - clock.now().getTime());
  // With a signal it is a pause in the background, which holds up no work.
  const { signal } = new AbortController();
  if (delayMs < sweepIntervalMs) void clock.sleep(delayMs + 1, signal).then(() => jobs.enqueue(queue, id));
}

export function earliest(times: (Date | null)[]): Date | null {
  const known = times.flatMap((time) => time?.getTime() ?? []);
  return known.length === 0 ? null : new Date(Math.min(...known));
}
