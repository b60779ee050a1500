import type { ProcessResources } from "../regions/resources.ts";
import { formatSize, mebibyte, parseSize } from "./usage.ts";

/** Reads cores as Kubernetes writes them: `2`, `0.5` or `500m`. */
export function parseCpuMillis(text: string): number | undefined {
  if (/^\d{1,6}m$/.test(text)) return Number.parseInt(text, 10);
  return /^\d{1,3}(\.\d{1,3})?$/.test(text) ? Math.round(Number(text) * 1000) : undefined;
}

export function parseMebibytes(text: string): number | undefined {
  const bytes = parseSize(text);
  return bytes === undefined ? undefined : Math.ceil(bytes / mebibyte);
}

export function describeResources({ cpuMillis, memoryMiB, memoryLimitMiB }: ProcessResources): string {
  return `${cpuMillis}m, ${formatSize(memoryMiB * mebibyte)} to ${formatSize(memoryLimitMiB * mebibyte)}`;
}
