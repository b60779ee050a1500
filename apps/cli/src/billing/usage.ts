import type { UsageReport } from "@airfield/domain";
import type { Command } from "commander";
import {
  adminGroup,
  connect,
  connectToOrg,
  details,
  globalFlags,
  leaf,
  print,
  printRaw,
  RefusedInput,
  table,
} from "../frame/index.ts";

interface UsageFlags {
  period?: string;
  csv?: boolean;
}

function withUsageFlags(command: Command): Command {
  return command
    .option("--period <month>", "a month in UTC, as YYYY-MM (default: this month)")
    .option("--csv", "write CSV for a spreadsheet");
}

function wantsCsv(command: Command): boolean {
  const { csv = false } = command.opts<UsageFlags>();
  if (csv && globalFlags(command).output)
    throw new RefusedInput("--csv: It does not go with -o. Leave one of them out.");
  return csv;
}

async function printUsage(command: Command, report: UsageReport): Promise<void> {
  const { formatDuration, formatMicros, mebibyteHours, outageCauses } = await import("@airfield/domain");
  const { period, closedAt, prices, items, total, rates, outages } = report;
  const money = (micros: number | null | undefined): string | null =>
    typeof micros === "number" ? `${formatMicros(micros)} ${prices?.currency}` : null;
  await print(command, report, () => {
    if (items.length === 0) return `There is no usage in ${period}.`;
    const lines = table([...items, { ...total, clusterName: "Total", clusterId: "" }], {
      Cluster: (line) => line.clusterName,
      Id: (line) => line.clusterId,
      "Replica time": (line) => formatDuration(line.controlPlaneSeconds),
      Asleep: (line) => formatDuration(line.asleepSeconds),
      "MiB-hours": (line) => mebibyteHours(line.storageByteSeconds).toFixed(2),
      Outage: (line) => formatDuration(line.outageSeconds),
      Cost: (line) => money(line.costMicros),
    });
    const byPrices = table(rates, {
      From: (rate) => rate.from,
      Plan: (rate) => rate.plan,
      "Replica-hour": (rate) => money(rate.prices?.replicaHourMicros),
      "Hour asleep": (rate) => money(rate.prices?.asleepHourMicros),
      "GiB-month": (rate) => money(rate.prices?.storageGibMonthMicros),
      Cost: (rate) => money(rate.costMicros),
    });
    const unbilled = table(outages, {
      Cluster: (outage) => outage.clusterName,
      From: (outage) => outage.from,
      To: (outage) => outage.to ?? "ongoing",
      Cause: (outage) => outageCauses[outage.reason],
    });
    return [
      `Usage of ${period} (${closedAt ? "final" : "not final yet"})`,
      lines,
      ...(prices ? ["Prices", byPrices] : []),
      ...(outages.length > 0 ? ["Outages, which are not billed", unbilled] : []),
    ].join("\n\n");
  });
}

async function showQuota(_flags: object, command: Command): Promise<void> {
  const [{ api, org }, { describeFileShare, formatSize, noLimits }] = await Promise.all([
    connectToOrg(command),
    import("@airfield/domain"),
  ]);
  const [account, backups] = await Promise.all([api.billing.get.query({ org }), api.backups.quota.query({ org })]);
  const { used, plan, suspension, pricesFrom, overdue } = account;
  const limits = plan?.limits ?? noLimits;
  const share = (key: keyof typeof used, format: (value: number) => string): string =>
    `${format(used[key])} ${limits[key] === null ? "(no limit)" : `of ${format(limits[key])}`}`;
  await print(command, account, () =>
    details({
      Plan: plan?.name ?? "none",
      "Its prices begin": pricesFrom ?? undefined,
      Clusters: share("clusters", String),
      Replicas: share("replicas", String),
      Storage: share("storageBytes", formatSize),
      Backups: describeFileShare(backups.bytes, backups.limitBytes),
      Versions: limits.versions?.join(", ") ?? "all",
      Overdue: overdue ? `Invoice ${overdue.invoice}, which suspends at ${overdue.suspendAt}` : undefined,
      Suspended: suspension?.reason,
    }),
  );
}

export function addUsageCommands(program: Command): void {
  withUsageFlags(
    leaf(program, "usage", "Show a month's usage and cost", [
      "airfield usage",
      "airfield usage --period 2027-01 --csv",
    ]),
  ).action(async ({ period }: UsageFlags, command: Command) => {
    const { api, org } = await connectToOrg(command);
    if (wantsCsv(command)) printRaw((await api.usage.export.query({ org, period })).csv);
    else await printUsage(command, await api.usage.get.query({ org, period }));
  });

  leaf(program, "quota", "Show the plan, how much of it is used, and any suspension", ["airfield quota"]).action(
    showQuota,
  );

  withUsageFlags(
    leaf(adminGroup(program), "usage <organisation-id>", "Show any organisation's usage, also a deleted one's", [
      "airfield admin usage o4k2m9x7c1v8b3n6q5w0 --period 2027-01",
    ]),
  ).action(async (organizationId: string, { period }: UsageFlags, command: Command) => {
    const { api } = await connect();
    if (wantsCsv(command)) printRaw((await api.admin.usage.export.query({ organizationId, period })).csv);
    else await printUsage(command, await api.admin.usage.get.query({ organizationId, period }));
  });
}
