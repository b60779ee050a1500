import { Cron } from "croner";
import type { ClusterSpec } from "../spec/index.ts";

/** Null when the schedule never comes round again. */
export function nextBackupTime(schedule: string, timeZone: string, after: Date): Date | null {
  return new Cron(schedule, { timezone: timeZone }).nextRun(after);
}

const sampledRuns = 100;

/** The average seconds between scheduled backups, or undefined when there are none. It is the same on every day. */
export function meanBackupInterval({ schedule, daily }: ClusterSpec["backups"]): number | undefined {
  if (schedule === null) return daily ? 86_400 : undefined;
  const [first, ...later] = new Cron(schedule, { utcOffset: 0 }).nextRuns(sampledRuns, new Date(0));
  const last = later.at(-1);
  return first && last && (last.getTime() - first.getTime()) / 1000 / later.length;
}

/** In UTC. Ids are random, so a fleet's backups spread evenly over the day. */
export function dailyBackupTime(clusterId: string): { hour: number; minute: number } {
  const minutes = Number.parseInt(clusterId.slice(-8), 36) % (24 * 60);
  return { hour: Math.floor(minutes / 60), minute: minutes % 60 };
}

/** At least an hour away, which spares the clusters that live only for a test run. */
export function nextDailyBackupTime(clusterId: string, now: Date): Date | null {
  const { hour, minute } = dailyBackupTime(clusterId);
  return nextBackupTime(`${minute} ${hour} * * *`, "UTC", new Date(now.getTime() + 3_600_000));
}
