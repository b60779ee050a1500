import type { Repositories } from "@airfield/db";
import {
  type Amounts,
  amountsAsJson,
  costInMicros,
  orNotFound,
  periodOf,
  spanOfPeriod,
  sumAmounts,
  toCsv,
  totalCostInMicros,
  type UsageReport,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize, requireOperator } from "../identity/index.ts";

/** Operators name an organisation by its id, which still works once it is deleted. */
export type UsageQuery = ({ org: string } | { organizationId: string }) & { period?: string };

async function organizationIdOf(call: Call, query: UsageQuery): Promise<string> {
  if ("org" in query) return (await authorize(call, query.org, "viewer")).organization.id;
  requireOperator(call);
  const { organizationId } = query;
  return orNotFound(await call.store.accounts.find({ organizationId }), "organisation", organizationId).organizationId;
}

async function usageOf(store: Repositories, organizationId: string, wanted: string | undefined): Promise<UsageReport> {
  const now = await store.accounts.meteringTime();
  const period = wanted ?? periodOf(now);
  const month = spanOfPeriod(period);
  const to = new Date(Math.max(month.from.getTime(), Math.min(month.to.getTime(), now.getTime())));
  const { plan } = await store.accounts.get(organizationId);
  const statement = await store.usage.statement(organizationId, period);
  const { planName, prices } = statement ?? { planName: plan?.name ?? null, prices: plan?.prices ?? null };
  const lines = await store.usage.byCluster(organizationId, { from: month.from, to });
  const costOf = (line: Amounts): number | null => prices && costInMicros(line, prices);
  return {
    period,
    from: month.from.toISOString(),
    to: to.toISOString(),
    closedAt: statement?.closedAt.toISOString() ?? null,
    plan: planName,
    prices,
    total: { ...amountsAsJson(sumAmounts(lines)), costMicros: prices && totalCostInMicros(lines, prices) },
    items: lines.map((line) => ({ ...line, ...amountsAsJson(line), costMicros: costOf(line) })),
    nextCursor: null,
    days: (await store.usage.byDay(organizationId, month, to)).map((day) => ({ ...day, ...amountsAsJson(day) })),
  };
}

export async function getUsage(call: Call, query: UsageQuery): Promise<UsageReport> {
  return usageOf(call.store, await organizationIdOf(call, query), query.period);
}

export async function exportUsage(call: Call, query: UsageQuery): Promise<{ period: string; csv: string }> {
  const { period, from, to, closedAt, plan, prices, items } = await getUsage(call, query);
  const heading =
    "period from to closed plan clusterId clusterName controlPlaneSeconds storageByteSeconds currency costMicros asleepSeconds";
  const rows = items.map((item) => [
    ...[period, from, to, closedAt !== null, plan, item.clusterId, item.clusterName],
    ...[item.controlPlaneSeconds, BigInt(item.storageByteSeconds), prices?.currency ?? null, item.costMicros],
    item.asleepSeconds,
  ]);
  return { period, csv: toCsv([heading.split(" "), ...rows]) };
}
