import { mebibyte } from "@airfield/domain";

export const chartLimits = {
  /** With its subcharts. Helm itself takes no file over 5 MiB. */
  unpackedBytes: 64 * mebibyte,
  files: 10_000,
  pathLength: 1024,
  /** Of Chart.yaml, which is read on the event loop. */
  descriptionBytes: mebibyte,
  /** In one text that Helm prints, the empty ones too. */
  documents: 20_000,
  /** All its values.schema.json together, which are read on the event loop. */
  schemaBytes: 8 * mebibyte,
  renderMs: 30_000,
  memoryBytes: 512 * mebibyte,
  outputBytes: 32 * mebibyte,
  /** In one worker, whose memory limit in infra/chart allows for them. */
  rendersAtOnce: 2,
};
export type ChartLimits = typeof chartLimits;
