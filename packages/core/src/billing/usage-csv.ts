import {
  type ClusterAmounts,
  type CsvValue,
  costByMeter,
  costInMicros,
  formatMicros,
  pricedQuantities,
  toCsv,
} from "@airfield/domain";
import type { PricedMonth, PricedPart } from "@airfield/reconciler/changes";

type Month = PricedMonth & { period: string };
type Row = PricedPart & ClusterAmounts & { month: Month };

const money = (micros: number | null | undefined): CsvValue =>
  typeof micros === "number" ? formatMicros(micros) : null;

/** Scripts may read these by position, so new ones go last. */
const columns: Record<string, (row: Row) => CsvValue> = {
  period: ({ month }) => month.period,
  from: ({ from }) => from.toISOString(),
  to: ({ to }) => to.toISOString(),
  closed: ({ month }) => month.closedAt !== null,
  plan: ({ plan }) => plan,
  clusterId: ({ clusterId }) => clusterId,
  clusterName: ({ clusterName }) => clusterName,
  controlPlaneSeconds: ({ controlPlaneSeconds }) => controlPlaneSeconds,
  storageByteSeconds: ({ storageByteSeconds }) => storageByteSeconds,
  currency: ({ prices }) => prices?.currency ?? null,
  costMicros: (row) => row.prices && costInMicros(row, row.prices),
  asleepSeconds: ({ asleepSeconds }) => asleepSeconds,
  outageSeconds: ({ outageSeconds }) => outageSeconds,
  replicaHours: (row) => pricedQuantities(row).controlPlane.toFixed(6),
  replicaHourPrice: ({ prices }) => money(prices?.replicaHourMicros),
  controlPlaneCost: (row) => money(row.prices && costByMeter(row, row.prices).controlPlane),
  asleepHours: (row) => pricedQuantities(row).asleep.toFixed(6),
  asleepHourPrice: ({ prices }) => money(prices?.asleepHourMicros),
  asleepCost: (row) => money(row.prices && costByMeter(row, row.prices).asleep),
  storageGibMonths: (row) => pricedQuantities(row).storage.toFixed(9),
  storageGibMonthPrice: ({ prices }) => money(prices?.storageGibMonthMicros),
  storageCost: (row) => money(row.prices && costByMeter(row, row.prices).storage),
  cost: (row) => money(row.prices && costInMicros(row, row.prices)),
};

/** A row for each cluster and set of prices. */
export function usageCsv(month: Month): string {
  const rows = month.parts.flatMap((part) => part.lines.map((line) => ({ ...part, ...line, month })));
  return toCsv([Object.keys(columns), ...rows.map((row) => Object.values(columns).map((cell) => cell(row)))]);
}
