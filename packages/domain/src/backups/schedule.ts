import { Cron } from "croner";
import type { ClusterSpec } from "../spec/index.ts";

/** Null when the schedule never comes round again. */
export function nextBackupTime(schedule: string, timeZone: string, after: Date): Date | null {
  return new Cron(schedule, { timezone: timeZone }).nextRun(after);
}

const sampledRuns = 100;

/** The average seconds between scheduled backups, or undefined when there are none. It is the same on every day. */
export function meanBackupInterval({ schedule }: ClusterSpec["backups"]): number | undefined {
  if (schedule === null) return undefined;
  const [first, ...later] = new Cron(schedule, { utcOffset: 0 }).nextRuns(sampledRuns, new Date(0));
  const last = later.at(-1);
  return first && last && (last.getTime() - first.getTime()) / 1000 / later.length;
}
