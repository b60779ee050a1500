import type { Clock } from "@airfield/domain";

const firstMs = 500;
const capMs = 60_000;

/** Doubles with each failure up to a minute. The jitter keeps clusters that failed together from retrying together. */
export function backoffMs(failures: number, random: () => number = Math.random): number {
  const ceiling = Math.min(capMs, firstMs * 2 ** Math.max(0, failures - 1));
  return Math.round(ceiling * (0.5 + random() / 2));
}

export function retryTime(clock: Clock, failures: number): Date {
  return new Date(clock.now().getTime() + backoffMs(failures));
}
