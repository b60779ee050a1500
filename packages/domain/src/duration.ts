import { refuseField } from "./errors.ts";

const units = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

const durationPattern = /^(?:(\d{1,5})d)?(?:(\d{1,7})h)?(?:(\d{1,8})m)?(?:(\d{1,10})s)?$/;

export const durationHint = "Write a duration such as 90s, 15m, 1h30m or 7d.";

/** Seconds in a text such as `1h30m`, or undefined when it is not a duration. */
export function parseDuration(text: string): number | undefined {
  const match = durationPattern.exec(text);
  if (text === "" || match === null) return undefined;
  return units.reduce((total, [, seconds], index) => total + Number(match[index + 1] ?? 0) * seconds, 0);
}

/** Seconds in the duration that a user gave as `field`. */
export function readDuration(field: string, text: string): number {
  const seconds = parseDuration(text);
  if (seconds === undefined) throw refuseField(field, `${JSON.stringify(text)} is not a duration. ${durationHint}`);
  return seconds;
}

export function formatDuration(totalSeconds: number): string {
  let left = Math.round(totalSeconds);
  let text = "";
  for (const [unit, seconds] of units) {
    if (left >= seconds) text += `${Math.floor(left / seconds)}${unit}`;
    left %= seconds;
  }
  return text || "0s";
}

export function addSeconds(time: Date, seconds: number): Date {
  return new Date(time.getTime() + seconds * 1000);
}
