import type { Repositories } from "@airfield/db";
import {
  amountsAsJson,
  earlierOf,
  isRecent,
  laterOf,
  mostListedOutages,
  orNotFound,
  periodOf,
  spanOfPeriod,
  sumAmounts,
  type TimeSpan,
  type UsageReport,
} from "@airfield/domain";
import { costOfParts, type PricedMonth, type PricedPart, priceMonth, rateViewOf } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { authorize, requireOperator } from "../identity/index.ts";
import { usageCsv } from "./usage-csv.ts";

/** Operators name an organisation by its id, which still works once it is deleted. */
export type UsageQuery = ({ org: string } | { organizationId: string }) & { period?: string };

async function organizationIdOf(call: Call, query: UsageQuery): Promise<string> {
  if ("org" in query) return (await authorize(call, query.org, "viewer")).organization.id;
  requireOperator(call);
  const { organizationId } = query;
  return orNotFound(await call.store.accounts.find({ organizationId }), "organisation", organizationId).organizationId;
}

async function readMonth(
  store: Repositories,
  organizationId: string,
  wanted: string | undefined,
): Promise<PricedMonth & TimeSpan & { period: string }> {
  const now = await store.accounts.meteringTime();
  const period = wanted ?? periodOf(now);
  const month = spanOfPeriod(period);
  // While no worker probes, nobody knows yet whether the clusters serve.
  const unprobed = await store.probes.unprobedFrom(organizationId);
  const counted = unprobed === null || isRecent(unprobed, now) ? now : unprobed;
  const to = laterOf(month.from, earlierOf(month.to, counted));
  return { period, ...month, to, ...(await priceMonth(store, await store.accounts.get(organizationId), month, to)) };
}

function byCluster(parts: PricedPart[]): UsageReport["items"] {
  const shares = parts.flatMap((part) => part.lines.map((line) => ({ ...part, ...line, lines: [line] })));
  const unpriced = parts.some(({ prices }) => prices) ? 0 : null;
  const items = [...Map.groupBy(shares, ({ clusterId }) => clusterId)].map(([clusterId, own]) => {
    const costMicros = costOfParts(own) ?? unpriced;
    return { clusterId, clusterName: own[0]?.clusterName ?? "", ...amountsAsJson(sumAmounts(own)), costMicros };
  });
  return items.sort((a, b) => a.clusterName.localeCompare(b.clusterName) || a.clusterId.localeCompare(b.clusterId));
}

export async function getUsage(call: Call, query: UsageQuery): Promise<UsageReport> {
  const { store } = call;
  const organizationId = await organizationIdOf(call, query);
  const { period, from, to, closedAt, plan, prices, parts } = await readMonth(store, organizationId, query.period);
  const days = await store.usage.byDay(organizationId, spanOfPeriod(period), to);
  const outages = await store.outages.list(organizationId, { from, to }, mostListedOutages);
  return {
    period,
    from: from.toISOString(),
    to: to.toISOString(),
    closedAt: closedAt?.toISOString() ?? null,
    plan,
    prices,
    rates: parts.map(rateViewOf),
    total: { ...amountsAsJson(sumAmounts(parts.flatMap(({ lines }) => lines))), costMicros: costOfParts(parts) },
    items: byCluster(parts),
    nextCursor: null,
    days: days.map((day) => ({ ...day, ...amountsAsJson(day) })),
    outages: outages.map((outage) => ({
      ...outage,
      from: outage.from.toISOString(),
      to: (outage.to ?? (periodOf(to) === period ? null : to))?.toISOString() ?? null,
    })),
  };
}

export async function exportUsage(call: Call, query: UsageQuery): Promise<{ period: string; csv: string }> {
  const month = await readMonth(call.store, await organizationIdOf(call, query), query.period);
  return { period: month.period, csv: usageCsv(month) };
}
