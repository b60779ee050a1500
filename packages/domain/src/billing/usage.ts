import { z } from "zod";
import { planPrices } from "./plan.ts";

export type Meter = "controlPlane" | "asleep" | "storage";

export const mebibyte = 2 ** 20;

export interface Amounts {
  controlPlaneSeconds: number;
  asleepSeconds: number;
  /** A month of a few gigabytes is more than a JSON number holds exactly, so this is written as text. */
  storageByteSeconds: bigint;
}

export interface ClusterAmounts extends Amounts {
  clusterId: string;
  clusterName: string;
}

export function sumAmounts(parts: readonly Amounts[]): Amounts {
  return {
    controlPlaneSeconds: parts.reduce((sum, part) => sum + part.controlPlaneSeconds, 0),
    asleepSeconds: parts.reduce((sum, part) => sum + part.asleepSeconds, 0),
    storageByteSeconds: parts.reduce((sum, part) => sum + part.storageByteSeconds, 0n),
  };
}

export function amountsAsJson({
  controlPlaneSeconds,
  asleepSeconds,
  storageByteSeconds,
}: Amounts): z.infer<typeof amounts> {
  return { controlPlaneSeconds, asleepSeconds, storageByteSeconds: String(storageByteSeconds) };
}

const amounts = z.object({
  controlPlaneSeconds: z.int().describe("Seconds times replicas"),
  asleepSeconds: z.int().describe("Seconds that clusters slept"),
  storageByteSeconds: z.string().describe("Seconds times bytes: a whole number, written as text"),
});

const costMicros = z.int().nullable().describe("Millionths of the currency; null without a plan");

export const usageReport = z.object({
  period: z.string(),
  from: z.iso.datetime(),
  to: z.iso.datetime().describe("The end of the month, or the present second while it runs"),
  closedAt: z.iso.datetime().nullable().describe("Once set, nothing here changes again"),
  plan: z.string().nullable(),
  prices: planPrices.nullable(),
  total: amounts.extend({ costMicros }),
  items: z.array(amounts.extend({ clusterId: z.string(), clusterName: z.string(), costMicros })),
  nextCursor: z.null().describe("A month comes whole"),
  days: z.array(amounts.extend({ date: z.iso.date() })).describe("Every day of the month"),
});
export type UsageReport = z.infer<typeof usageReport>;

const byteUnits = ["B", "KiB", "MiB", "GiB", "TiB"];

/** Reads a size such as 512MiB or 2Gi. Undefined when it is not one. */
export function parseSize(text: string): number | undefined {
  const [, count, unit = "B"] = /^(\d{1,15}) ?(B|[KMGT]iB?)?$/.exec(text.trim()) ?? [];
  const bytes = Number(count) * 1024 ** byteUnits.findIndex((name) => name.startsWith(unit));
  return Number.isSafeInteger(bytes) ? bytes : undefined;
}

/** Exact: in the largest unit that divides it. */
export function formatSize(bytes: number): string {
  const power = bytes === 0 ? 0 : byteUnits.findLastIndex((_, index) => bytes % 1024 ** index === 0);
  return `${bytes / 1024 ** power} ${byteUnits[power]}`;
}

export function mebibyteHours(storageByteSeconds: string): number {
  return Number(storageByteSeconds) / mebibyte / 3600;
}
