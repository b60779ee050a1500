import { Cron } from "croner";
import { durationHint, formatDuration, parseDuration } from "../duration.ts";
import { errorMessage } from "../errors.ts";
import type { ClusterSpec } from "./canonical.ts";
import { type Findings, refusal } from "./findings.ts";
import type { ClusterSpecInput } from "./input.ts";
import { quoted } from "./wording.ts";

const cronHint = 'Write minute, hour, day, month and weekday, such as "0 20 * * MON-FRI".';
const idleSeconds = { least: 5, most: 30 * 86_400 };

export function readCron(raw: string): string {
  const text = raw.trim().split(/\s+/).join(" ").toUpperCase();
  // The library also takes dates, seconds and nicknames, none of which has one spelling.
  if (!/^[\w*,/#-]+( [\w*,/#-]+){4}$/.test(text)) throw refusal(`${quoted(raw)} is not a schedule. ${cronHint}`);
  let next: Date | null;
  try {
    next = new Cron(text, { utcOffset: 0 }).nextRun();
  } catch (error) {
    const cause = errorMessage(error)
      .replace(/^CronPattern: /, "")
      .replace(/\.$/, "");
    throw refusal(`${quoted(raw)} is not a schedule: ${cause}. ${cronHint}`);
  }
  if (next === null) throw refusal(`${quoted(raw)} never comes. Check its day and month.`);
  return text;
}

function readIdleTime(raw: string): string {
  const seconds = parseDuration(raw.trim());
  if (seconds === undefined) throw refusal(`${quoted(raw)} is not a duration. ${durationHint}`);
  if (seconds < idleSeconds.least || seconds > idleSeconds.most) {
    throw refusal(`This must be from ${formatDuration(idleSeconds.least)} to ${formatDuration(idleSeconds.most)}.`);
  }
  return formatDuration(seconds);
}

export function readSleep(input: ClusterSpecInput["sleep"], findings: Findings): ClusterSpec["sleep"] {
  const sleepAt = findings.read("spec.sleep.sleepAt", input?.sleepAt, readCron) ?? null;
  const wakeAt = findings.read("spec.sleep.wakeAt", input?.wakeAt, readCron) ?? null;
  if (wakeAt !== null && wakeAt === sleepAt) {
    findings.refuse("spec.sleep.wakeAt", "This is the same as sleepAt, so the cluster would never sleep. Change one.");
  }
  return {
    sleepAt,
    wakeAt,
    idleAfter: findings.read("spec.sleep.idleAfter", input?.idleAfter, readIdleTime) ?? null,
    wakeOnConnect: input?.wakeOnConnect ?? false,
  };
}
