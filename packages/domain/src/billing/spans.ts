import type { TimeSpan } from "./period.ts";

const always: TimeSpan = { from: new Date(0), to: new Date(8.64e15) };

export function earlierOf(left: Date, right: Date): Date {
  return left < right ? left : right;
}

export function laterOf(left: Date, right: Date): Date {
  return left > right ? left : right;
}

/** The parts of `whole` that none of the spans covers, in order. The spans may overlap. */
export function uncovered(whole: TimeSpan, spans: readonly TimeSpan[]): TimeSpan[] {
  const gaps: TimeSpan[] = [];
  let from = whole.from;
  for (const span of spans.toSorted((left, right) => left.from.getTime() - right.from.getTime())) {
    if (span.from >= span.to) continue;
    gaps.push({ from, to: earlierOf(span.from, whole.to) });
    from = laterOf(from, span.to);
  }
  return [...gaps, { from, to: whole.to }].filter((gap) => gap.from < gap.to);
}

/** The times that both lists cover, in order and in as few spans as possible. */
export function coveredByBoth(left: readonly TimeSpan[], right: readonly TimeSpan[]): TimeSpan[] {
  return uncovered(always, [...uncovered(always, left), ...uncovered(always, right)]);
}

/** In order, with those that touch or overlap joined. */
export function joinSpans(spans: readonly TimeSpan[]): TimeSpan[] {
  return coveredByBoth(spans, [always]);
}
