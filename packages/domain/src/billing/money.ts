import type { PlanPrices } from "./plan.ts";
import type { Amounts, Meter } from "./usage.ts";

const hourSeconds = 3600n;
const gibMonthByteSeconds = 2n ** 30n * 730n * hourSeconds;

/** Each is rounded down to a millionth. */
export function costByMeter(amounts: Amounts, prices: PlanPrices): Record<Meter, number> {
  const { controlPlaneSeconds, asleepSeconds, storageByteSeconds } = amounts;
  return {
    controlPlane: Number((BigInt(controlPlaneSeconds) * BigInt(prices.replicaHourMicros)) / hourSeconds),
    asleep: Number((BigInt(asleepSeconds) * BigInt(prices.asleepHourMicros)) / hourSeconds),
    storage: Number((storageByteSeconds * BigInt(prices.storageGibMonthMicros)) / gibMonthByteSeconds),
  };
}

export function costInMicros(amounts: Amounts, prices: PlanPrices): number {
  const { controlPlane, asleep, storage } = costByMeter(amounts, prices);
  return controlPlane + asleep + storage;
}

/** In the units that prices are given for. */
export function pricedQuantities(amounts: Amounts): Record<Meter, number> {
  return {
    controlPlane: amounts.controlPlaneSeconds / Number(hourSeconds),
    asleep: amounts.asleepSeconds / Number(hourSeconds),
    storage: Number(amounts.storageByteSeconds) / Number(gibMonthByteSeconds),
  };
}

export function totalCostInMicros(lines: readonly Amounts[], prices: PlanPrices): number {
  return lines.reduce((sum, line) => sum + costInMicros(line, prices), 0);
}

/** Reads a decimal such as 0.015 without passing through a fraction. Undefined when it is not one. */
export function parseMicros(text: string): number | undefined {
  const [, whole, fraction = ""] = /^(\d{1,9})(?:\.(\d{1,6}))?$/.exec(text.trim()) ?? [];
  return whole === undefined ? undefined : Number(whole + fraction.padEnd(6, "0"));
}

/** Exact, with at least two decimals. */
export function formatMicros(micros: number): string {
  const digits = String(micros).padStart(7, "0");
  return `${digits.slice(0, -6)}.${digits.slice(-6).replace(/0{1,4}$/, "")}`;
}
