import { z } from "zod";

/** A month in UTC. */
export const periodName = z.string().regex(/^2\d{3}-(0[1-9]|1[0-2])$/, "Write a month as YYYY-MM, such as 2026-01.");

/** Whole seconds; `from` is inside and `to` is not. */
export interface TimeSpan {
  from: Date;
  to: Date;
}

export function periodOf(time: Date): string {
  return time.toISOString().slice(0, 7);
}

export function monthOf(time: Date): TimeSpan {
  const [year, month] = [time.getUTCFullYear(), time.getUTCMonth()];
  return { from: new Date(Date.UTC(year, month)), to: new Date(Date.UTC(year, month + 1)) };
}

export function spanOfPeriod(period: string): TimeSpan {
  return monthOf(new Date(`${period}-01T00:00:00Z`));
}

/** Reports end on multiples of their interval, and at the end of each month. */
export function lastReportBoundary(now: Date, intervalSeconds: number): Date {
  const aligned = now.getTime() - (now.getTime() % (intervalSeconds * 1000));
  return new Date(Math.max(aligned, monthOf(now).from.getTime()));
}

export function splitByMonth({ from, to }: TimeSpan): TimeSpan[] {
  if (from >= to) return [];
  const monthEnd = monthOf(from).to;
  return monthEnd >= to ? [{ from, to }] : [{ from, to: monthEnd }, ...splitByMonth({ from: monthEnd, to })];
}
