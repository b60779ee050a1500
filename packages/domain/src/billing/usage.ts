import { z } from "zod";
import { outageView } from "./outage.ts";
import { planPrices } from "./plan.ts";

export type Meter = "controlPlane" | "asleep" | "storage";

export const mebibyte = 2 ** 20;

export interface Amounts {
  controlPlaneSeconds: number;
  asleepSeconds: number;
  /** A month of a few gigabytes is more than a JSON number holds exactly, so this is written as text. */
  storageByteSeconds: bigint;
  /** Left out of the other three. */
  outageSeconds: number;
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
    outageSeconds: parts.reduce((sum, part) => sum + part.outageSeconds, 0),
  };
}

export function amountsAsJson(given: Amounts): z.infer<typeof amounts> {
  const { controlPlaneSeconds, asleepSeconds, storageByteSeconds, outageSeconds } = given;
  return { controlPlaneSeconds, asleepSeconds, storageByteSeconds: String(storageByteSeconds), outageSeconds };
}

const amounts = z.object({
  controlPlaneSeconds: z.int().describe("Seconds times replicas"),
  asleepSeconds: z.int().describe("Seconds that clusters slept"),
  storageByteSeconds: z.string().describe("Seconds times bytes: a whole number, written as text"),
  outageSeconds: z.int().describe("Seconds in which no API server served, and nothing was counted"),
});

const costMicros = z.int().nullable().describe("Millionths of the currency; null without a plan");

const rateView = amounts.extend({
  from: z.iso.datetime(),
  to: z.iso.datetime(),
  plan: z.string().nullable(),
  prices: planPrices.nullable(),
  costMicros,
});
export type RateView = z.infer<typeof rateView>;

export const mostListedOutages = 1000;

export const usageReport = z.object({
  period: z.string(),
  from: z.iso.datetime(),
  to: z.iso.datetime().describe("The end of the month, or how far it has been counted"),
  closedAt: z.iso.datetime().nullable().describe("Once set, nothing here changes again"),
  plan: z.string().nullable(),
  prices: planPrices.nullable().describe("The month's latest. Their currency is that of the whole month."),
  rates: z.array(rateView).describe("The month, cut at each change of plan or prices"),
  total: amounts.extend({ costMicros }),
  items: z.array(amounts.extend({ clusterId: z.string(), clusterName: z.string(), costMicros })),
  nextCursor: z.null().describe("A month comes whole"),
  days: z.array(amounts.extend({ date: z.iso.date() })).describe("Every day of the month"),
  outages: z.array(outageView).describe(`The month's last ${mostListedOutages}, oldest first`),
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
