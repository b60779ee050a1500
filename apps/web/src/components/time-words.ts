const words = new Intl.RelativeTimeFormat("en");

/** Each unit with its length in seconds, and the count from which the next one reads better. */
const units = [
  ["second", 1, 60],
  ["minute", 60, 60],
  ["hour", 3600, 48],
  ["day", 86_400, 100],
  ["month", 2_629_800, 24],
] as const;
const yearSeconds = 31_557_600;

export function relativeTime(offsetMs: number): string {
  const seconds = offsetMs / 1000;
  if (Math.abs(seconds) < 1.5) return "just now";
  const [unit, length] = units.find(([, size, limit]) => Math.round(Math.abs(seconds) / size) < limit) ?? [
    "year",
    yearSeconds,
  ];
  return words.format(Math.sign(seconds) * Math.round(Math.abs(seconds) / length), unit);
}

export function elapsedTime(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Exact, in the largest unit that divides it, as in "7 days" or "90 minutes". */
export function durationWords(seconds: number): string {
  const [unit, length] = units.findLast(([name, size]) => name !== "month" && seconds % size === 0) ?? units[0];
  return new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long" }).format(seconds / length);
}
