import { Cron } from "croner";

/** Null when the schedule never comes round again. */
export function nextBackupTime(schedule: string, timeZone: string, after: Date): Date | null {
  return new Cron(schedule, { timezone: timeZone }).nextRun(after);
}
