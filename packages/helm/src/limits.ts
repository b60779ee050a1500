import { mebibyte } from "@airfield/domain";

export const chartLimits = {
  /** With its subcharts. Helm itself takes no file over 5 MiB. */
  unpackedBytes: 64 * mebibyte,
  files: 10_000,
  renderMs: 30_000,
  memoryBytes: 512 * mebibyte,
  outputBytes: 32 * mebibyte,
  /** In one worker, whose memory limit in infra/chart allows for them. */
  rendersAtOnce: 2,
};
export type ChartLimits = typeof chartLimits;
