import type { AccountRecord, Repositories } from "@airfield/db";
import {
  type Amounts,
  amountsAsJson,
  type ClusterAmounts,
  earlierOf,
  type Pricing,
  periodOf,
  pricingOf,
  type Rate,
  type RateView,
  ratesOf,
  sumAmounts,
  type TimeSpan,
  totalCostInMicros,
} from "@airfield/domain";

export type PricedPart = Rate & { lines: ClusterAmounts[] };

/** A month's usage up to some time. Its own plan and prices are the latest of its parts that has any. */
export interface PricedMonth extends Pricing {
  /** One for each set of prices that usage fell under, and always the last. */
  parts: PricedPart[];
  closedAt: Date | null;
}

/** Null where no part has a plan. */
export function costOfParts(parts: readonly (Pricing & { lines: readonly Amounts[] })[]): number | null {
  const costs = parts.flatMap(({ lines, prices }) => (prices ? [totalCostInMicros(lines, prices)] : []));
  return costs.length === 0 ? null : costs.reduce((sum, cost) => sum + cost, 0);
}

export function rateViewOf(part: PricedPart): RateView {
  const { from, to, plan, prices, lines } = part;
  const span = { from: from.toISOString(), to: to.toISOString() };
  return { ...span, plan, prices, ...amountsAsJson(sumAmounts(lines)), costMicros: costOfParts([part]) };
}

/** What costs nothing is shown in the currency of the rest, so that the month has one. */
function inOneCurrency(parts: PricedPart[]): PricedPart[] {
  const charged = parts.findLast((part) => costOfParts([part]));
  const currency = charged?.prices?.currency;
  return currency ? parts.map((part) => ({ ...part, prices: part.prices && { ...part.prices, currency } })) : parts;
}

export async function priceMonth(
  store: Repositories,
  { organizationId, plan }: AccountRecord,
  month: TimeSpan,
  until: Date,
): Promise<PricedMonth> {
  const statement = await store.usage.statement(organizationId, periodOf(month.from));
  const former = await store.formerPrices.after([organizationId], month.from);
  // A closed month has its own last prices, whatever came after it.
  const rates = statement
    ? ratesOf(
        month,
        former.filter((each) => each.until < month.to),
        statement,
      )
    : ratesOf(month, former, pricingOf(plan));
  const all: PricedPart[] = [];
  for (const rate of rates.filter(({ from }) => from <= until)) {
    const span = { from: rate.from, to: earlierOf(rate.to, until) };
    all.push({ ...rate, ...span, lines: await store.usage.byCluster(organizationId, span) });
  }
  const parts = inOneCurrency(all.filter((part) => part.lines.length > 0 || part === all.at(-1)));
  const last = parts.findLast(({ prices }) => prices !== null);
  return { plan: last?.plan ?? null, prices: last?.prices ?? null, parts, closedAt: statement?.closedAt ?? null };
}
