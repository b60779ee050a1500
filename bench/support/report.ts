export type Samples = Record<string, number[]>;

export interface Report {
  name: string;
  ratios: Record<string, number>;
  /** Raw measurements, in milliseconds unless the key says otherwise. */
  samples: Samples;
  /** The command that the ratios are measured against. */
  baseline: string;
}

export function record(samples: Samples, key: string, ...values: number[]): void {
  samples[key] = [...(samples[key] ?? []), ...values];
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function ratioOfMedians(measured: readonly number[], baseline: readonly number[]): number {
  return Number((median(measured) / median(baseline)).toFixed(3));
}

/** By nearest rank. */
export function percentile(values: readonly number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? Number.NaN;
}

/** To a hundredth of a millisecond. */
export async function timeFinely(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return Number((performance.now() - start).toFixed(2));
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  return Math.round(await timeFinely(work));
}

/** A summary on stderr, then the report as the last line of stdout. */
export function printReport(report: Report): void {
  for (const [name, values] of Object.entries(report.samples)) {
    console.error(`${name}: median ${median(values)}, from ${Math.min(...values)} to ${Math.max(...values)}`);
  }
  console.log(JSON.stringify(report));
}
