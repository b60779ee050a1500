import { Cron } from "croner";
import type { ClusterSpec } from "./canonical.ts";
import { type Findings, refusal } from "./findings.ts";
import type { ClusterSpecInput } from "./input.ts";
import { quoted } from "./wording.ts";

const nicknames = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
]);

const scheduleHint = 'Write five cron fields such as "30 2 * * *", or @hourly, @daily, @weekly or @monthly.';

/** Null when the schedule never comes round again. */
export function nextBackupTime(schedule: string, timeZone: string, after: Date): Date | null {
  return new Cron(schedule, { timezone: timeZone }).nextRun(after);
}

function comesRound(schedule: string): boolean {
  try {
    return nextBackupTime(schedule, "UTC", new Date()) !== null;
  } catch {
    return false;
  }
}

function readSchedule(raw: string): string {
  const typed = raw.trim().toLowerCase().replace(/\s+/g, " ");
  const schedule = nicknames.get(typed) ?? typed;
  // The library would also take seconds, a date, and "?" for the present time.
  if (!/^([a-z0-9*,/#-]+ ){4}[a-z0-9*,/#-]+$/.test(schedule) || !comesRound(schedule)) {
    throw refusal(`${quoted(raw)} is not a schedule that ever comes round. ${scheduleHint}`);
  }
  if (!/^\d+ /.test(schedule)) throw refusal("Backups run at most once an hour. Give one minute in the first field.");
  return schedule;
}

export function readBackups(input: ClusterSpecInput["backups"], findings: Findings): ClusterSpec["backups"] {
  return {
    schedule: findings.read("spec.backups.schedule", input?.schedule, readSchedule) ?? null,
    keep: input?.keep ?? 7,
    beforeUpgrade: input?.beforeUpgrade ?? true,
  };
}
