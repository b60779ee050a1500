"use client";

import { type ReactNode, useEffect, useState } from "react";
import { relativeTime } from "./time-words.ts";

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const dateOnly = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function formatTime(time: string | number): string {
  return dateAndTime.format(new Date(time));
}

export function formatDate(time: string | number): string {
  return dateOnly.format(new Date(time));
}

/** The time in milliseconds, rendering again at each interval. */
export function useNow(intervalMs: number): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return Date.now();
}

export function RelativeTime({ time }: { time: string }): ReactNode {
  const close = Math.abs(Date.parse(time) - Date.now()) < 90_000;
  const now = useNow(close ? 1000 : 30_000);
  return (
    <time dateTime={time} title={formatTime(time)} className="whitespace-nowrap tabular-nums" suppressHydrationWarning>
      {relativeTime(Date.parse(time) - now)}
    </time>
  );
}
