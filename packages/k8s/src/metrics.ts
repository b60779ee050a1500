export interface Sample {
  labels: Record<string, string>;
  value: number;
}

/** The series of one metric in Prometheus' text format. Label values keep their escapes. */
export function samplesOf(text: string, metric: string): Sample[] {
  const lines = text.matchAll(new RegExp(`^${metric}(?:\\{(.*)\\})? (\\S+)$`, "gm"));
  return Array.from(lines, ([, labels = "", value]) => ({
    labels: Object.fromEntries(Array.from(labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g), (pair) => pair.slice(1))),
    value: Number(value),
  }));
}
