import { formatDuration, mebibyteHours, type UsageReport } from "@airfield/domain";
import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/components/card.tsx";
import { CliHint } from "@/components/cli-hint.tsx";
import { LongTable } from "@/components/long-table.tsx";
import { EmptyState } from "@/components/states.tsx";
import type { Column } from "@/components/table.tsx";
import { TwoLines } from "@/features/identity/two-lines.tsx";
import { formatAmount, formatCost, formatPrice } from "../amounts.ts";
import { DayChart } from "./day-chart.tsx";
import { figures, OutagesCard, RatesCard } from "./month-details.tsx";

function Figure({ label, value, note }: { label: string; value: string; note: string }): ReactNode {
  return (
    <Card>
      <dl>
        <dt className="text-[13px] text-muted">{label}</dt>
        <dd className="mt-1 font-semibold text-2xl tabular-nums tracking-tight">{value}</dd>
        <dd className="mt-1 text-muted text-xs">{note}</dd>
      </dl>
    </Card>
  );
}

function Totals({ report: { total, prices, plan, closedAt, rates } }: { report: UsageReport }): ReactNode {
  const changed = rates.length > 1;
  const priceNote = (micros: number, unit: string): string =>
    `${changed ? "Latest: " : ""}${formatPrice(micros, prices?.currency ?? "")} ${unit}`;
  return (
    <div className="grid gap-3 sm:grid-cols-2 sm:gap-5 lg:grid-cols-4">
      <Figure
        label={closedAt ? "Cost" : "Estimated cost so far"}
        value={prices ? formatCost(total.costMicros ?? 0, prices.currency) : "No charge"}
        note={
          plan
            ? changed
              ? "At the prices that each second had"
              : `At the prices of plan ${plan}`
            : "No plan sets any prices"
        }
      />
      <Figure
        label="Replica-hours"
        value={formatAmount(total.controlPlaneSeconds / 3600)}
        note={prices ? priceNote(prices.replicaHourMicros, "each") : "Control-plane time, times replicas"}
      />
      <Figure
        label="Hours asleep"
        value={formatAmount(total.asleepSeconds / 3600)}
        note={prices ? priceNote(prices.asleepHourMicros, "each") : "Time that clusters slept"}
      />
      <Figure
        label="MiB-hours of storage"
        value={formatAmount(mebibyteHours(total.storageByteSeconds))}
        note={prices ? priceNote(prices.storageGibMonthMicros, "for a GiB-month") : "Stored data, times hours"}
      />
    </div>
  );
}

export function MonthReport({ org, report }: { org: string; report: UsageReport }): ReactNode {
  const { items, days, prices, period } = report;
  const hint = <CliHint command={["usage", "--period", period, "--org", org]} />;
  if (items.length === 0) {
    return (
      <Card flush footer={hint}>
        <EmptyState icon={ChartColumn} title="No usage in this month">
          A cluster counts from when it is first ready or asleep until its deletion is requested.
        </EmptyState>
      </Card>
    );
  }
  const columns: Column<UsageReport["items"][number]>[] = [
    {
      header: "Cluster",
      cell: (item) => <TwoLines first={item.clusterName} second={<code className="text-xs">{item.clusterId}</code>} />,
    },
    { header: "Replica time", className: figures, cell: (item) => formatDuration(item.controlPlaneSeconds) },
    { header: "Asleep", className: figures, cell: (item) => formatDuration(item.asleepSeconds) },
    {
      header: "MiB-hours",
      className: figures,
      cell: (item) => formatAmount(mebibyteHours(item.storageByteSeconds)),
    },
  ];
  if (report.total.outageSeconds > 0)
    columns.push({ header: "Outage", className: figures, cell: (item) => formatDuration(item.outageSeconds) });
  if (prices)
    columns.push({
      header: "Cost",
      className: figures,
      cell: (item) => formatCost(item.costMicros ?? 0, prices.currency),
    });
  return (
    <>
      <Totals report={report} />
      <div className="grid gap-5 md:grid-cols-2">
        <DayChart
          title="Control planes"
          unit="replica-hours"
          days={days}
          measure={(day) => day.controlPlaneSeconds / 3600}
        />
        <DayChart
          title="Storage"
          unit="MiB-hours"
          days={days}
          measure={(day) => mebibyteHours(day.storageByteSeconds)}
        />
      </div>
      <Card flush title="By cluster" description="Deleted clusters stay listed." footer={hint}>
        <LongTable label="Usage by cluster" rows={items} rowKey={(item) => item.clusterId} columns={columns} />
      </Card>
      <RatesCard rates={report.rates} />
      <OutagesCard outages={report.outages} />
    </>
  );
}
