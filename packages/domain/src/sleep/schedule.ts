import { Cron } from "croner";
import type { ClusterSpec } from "../spec/index.ts";

type Scheduled = Pick<ClusterSpec, "sleep" | "timeZone">;

export interface ScheduledChange {
  at: Date;
  asleep: boolean;
}

/** Waking comes first, so that it wins where both name the same minute. */
function changesOf({ sleep, timeZone }: Scheduled, find: (cron: Cron) => Date | null | undefined): ScheduledChange[] {
  const schedules = [
    { pattern: sleep.wakeAt, asleep: false },
    { pattern: sleep.sleepAt, asleep: true },
  ];
  return schedules.flatMap(({ pattern, asleep }) => {
    const at = pattern === null ? null : find(new Cron(pattern, { timezone: timeZone }));
    return at ? [{ at, asleep }] : [];
  });
}

export function nextScheduledChange(spec: Scheduled, now: Date): ScheduledChange | undefined {
  return changesOf(spec, (cron) => cron.nextRun(now)).sort((a, b) => +a.at - +b.at)[0];
}

/** The latest up to and including `now`. After an outage that spans several, only this one counts. */
export function lastScheduledChange(spec: Scheduled, now: Date): ScheduledChange | undefined {
  const justAfter = new Date(now.getTime() + 1);
  return changesOf(spec, (cron) => cron.previousRuns(1, justAfter)[0]).sort((a, b) => +b.at - +a.at)[0];
}
