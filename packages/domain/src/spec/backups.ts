import { type Findings, refusal } from "./findings.ts";
import type { ClusterSpecInput } from "./input.ts";
import { readCron } from "./sleep.ts";

function readSchedule(raw: string): string {
  const schedule = readCron(raw);
  if (/^\d+ /.test(schedule)) return schedule;
  throw refusal('Backups run at most once an hour. Give one minute in the first field, as in "30 * * * *".');
}

export function readBackups(input: ClusterSpecInput["backups"], findings: Findings): ClusterSpecInput["backups"] {
  return { schedule: findings.read("spec.backups.schedule", input?.schedule, readSchedule) };
}
