import { Cron } from "croner";
import { errorMessage } from "../errors.ts";
import { type Findings, refusal } from "./findings.ts";
import type { ClusterSpecInput } from "./input.ts";
import { quoted } from "./wording.ts";

const cronHint = 'Write minute, hour, day, month and weekday, such as "0 20 * * MON-FRI".';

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

const [minuteMs, dayMs] = [60_000, 86_400_000];
/** Dates and weekdays repeat after 28 years. */
const calendarDays = 28 * 365.25;

/** Whether `outer` names every minute that `inner` does. Times of day and dates are independent of each other. */
function coversSchedule(outer: string, inner: string): boolean {
  function covers(narrow: (fields: string[]) => string[], stepMs: number, steps: number): boolean {
    const cronOf = (text: string): Cron => new Cron(narrow(text.split(" ")).join(" "), { utcOffset: 0 });
    const [outerPart, innerPart] = [cronOf(outer), cronOf(inner)];
    for (let step = 0; step < steps; step++) {
      const moment = new Date(step * stepMs);
      if (innerPart.match(moment) && !outerPart.match(moment)) return false;
    }
    return true;
  }
  return (
    covers((fields) => fields.fill("*", 2), minuteMs, dayMs / minuteMs) &&
    covers((fields) => fields.fill("0", 0, 2), dayMs, calendarDays)
  );
}

export function readSleep(input: ClusterSpecInput["sleep"], findings: Findings): ClusterSpecInput["sleep"] {
  const sleepAt = findings.read("spec.sleep.sleepAt", input?.sleepAt, readCron) ?? null;
  const wakeAt = findings.read("spec.sleep.wakeAt", input?.wakeAt, readCron) ?? null;
  if (wakeAt !== null && sleepAt !== null && coversSchedule(wakeAt, sleepAt)) {
    const cause = "This names every time that sleepAt does, so the cluster would never sleep.";
    findings.refuse("spec.sleep.wakeAt", `${cause} Change one.`);
  }
  return { sleepAt, wakeAt };
}
