import { monthOf, type TimeSpan } from "./period.ts";
import type { PlanPrices } from "./plan.ts";
import { earlierOf } from "./spans.ts";

/** Both are null without a plan. */
export interface Pricing {
  plan: string | null;
  prices: PlanPrices | null;
}

/** It applied from the end of the one before. */
export interface FormerPricing extends Pricing {
  until: Date;
}

export type Rate = TimeSpan & Pricing;

export function pricingOf(plan: { name: string; prices: PlanPrices } | null): Pricing {
  return { plan: plan?.name ?? null, prices: plan?.prices ?? null };
}

/** Prices that are all zero charge in no currency. */
export function chargedCurrency({ prices }: Pricing): string | undefined {
  const { currency, ...amounts } = prices ?? {};
  return Object.values(amounts).some((amount) => amount !== 0) ? currency : undefined;
}

/** The month, cut at each change of prices. `former` is in order, and `latest` follows it. */
export function ratesOf(month: TimeSpan, former: readonly FormerPricing[], latest: Pricing): Rate[] {
  const rates: Rate[] = [];
  let { from } = month;
  for (const { until, plan, prices } of [...former, { ...latest, until: month.to }]) {
    const to = earlierOf(until, month.to);
    if (to <= from) continue;
    rates.push({ from, to, plan, prices });
    from = to;
  }
  return rates;
}

export interface PriceHistory {
  former: readonly FormerPricing[];
  latest: Pricing;
  usedThisMonth: boolean;
}

/** What is in force now, and until when it stays so: to the month's end if the new prices would add a currency. */
export function outgoingPricing(
  { former, latest, usedThisMonth }: PriceHistory,
  next: Pricing,
  now: Date,
): FormerPricing {
  const month = monthOf(now);
  const soFar = ratesOf(month, former, latest).filter(({ from }) => from <= now);
  const currency = usedThisMonth ? soFar.map(chargedCurrency).findLast(Boolean) : undefined;
  const waits = currency !== undefined && (chargedCurrency(next) ?? currency) !== currency;
  const { plan, prices } = soFar.at(-1) ?? latest;
  return { plan, prices, until: waits ? month.to : now };
}
