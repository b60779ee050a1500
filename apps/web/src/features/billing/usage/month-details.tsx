import { formatDuration, type OutageView, outageCauses, type RateView, type UsageReport } from "@airfield/domain";
import type { ReactNode } from "react";
import { Badge } from "@/components/badge.tsx";
import { Card } from "@/components/card.tsx";
import { LongTable } from "@/components/long-table.tsx";
import type { Column } from "@/components/table.tsx";
import { formatCost, formatPrice } from "../amounts.ts";

export const figures = "whitespace-nowrap text-right tabular-nums";

const inUtc = new Intl.DateTimeFormat("en", {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
  timeZone: "UTC",
});

function fromColumn<Row extends { from: string }>(): Column<Row> {
  return {
    header: "From (UTC)",
    className: "whitespace-nowrap tabular-nums",
    cell: ({ from }) => inUtc.format(new Date(from)),
  };
}

function priceColumn(
  header: string,
  price: Exclude<keyof NonNullable<RateView["prices"]>, "currency">,
): Column<RateView> {
  return { header, className: figures, cell: ({ prices }) => prices && formatPrice(prices[price], prices.currency) };
}

const rateColumns: Column<RateView>[] = [
  fromColumn(),
  { header: "Plan", cell: ({ plan }) => plan ?? "None" },
  priceColumn("Replica-hour", "replicaHourMicros"),
  priceColumn("Hour asleep", "asleepHourMicros"),
  priceColumn("GiB-month", "storageGibMonthMicros"),
  {
    header: "Cost",
    className: figures,
    cell: ({ prices, costMicros }) => (prices ? formatCost(costMicros ?? 0, prices.currency) : "No charge"),
  },
];

export function RatesCard({ rates }: Pick<UsageReport, "rates">): ReactNode {
  if (rates.length < 2) return null;
  return (
    <Card flush title="Prices" description="They changed in this month. Each second keeps the price that it had.">
      <LongTable label="Prices in this month" rows={rates} rowKey={({ from }) => from} columns={rateColumns} />
    </Card>
  );
}

const outageColumns: Column<OutageView>[] = [
  { header: "Cluster", cell: ({ clusterName }) => <span className="font-medium">{clusterName}</span> },
  fromColumn(),
  { header: "Cause", cell: ({ reason }) => outageCauses[reason] },
  {
    header: "Length",
    className: figures,
    cell: ({ from, to }) =>
      to === null ? (
        <Badge dot tone="danger">
          Ongoing
        </Badge>
      ) : (
        formatDuration((Date.parse(to) - Date.parse(from)) / 1000)
      ),
  },
];

export function OutagesCard({ outages }: Pick<UsageReport, "outages">): ReactNode {
  if (outages.length === 0) return null;
  return (
    <Card flush title="Outages" description="No API server served in these times, so nothing is billed for them.">
      <LongTable
        label="Outages"
        rows={outages.toReversed()}
        rowKey={({ clusterId, from }) => `${clusterId} ${from}`}
        columns={outageColumns}
      />
    </Card>
  );
}
