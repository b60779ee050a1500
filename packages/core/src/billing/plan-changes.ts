import type { LockedAccount, Repositories } from "@airfield/db";
import {
  type Actor,
  earlierOf,
  formatMicros,
  monthOf,
  outgoingPricing,
  type PlanView,
  pricingOf,
  sameJson,
} from "@airfield/domain";
import { organizationAction } from "../audit-actions.ts";

type Holder = LockedAccount & { deleted?: boolean };
type Notice = Holder & { pricesFrom: Date };

/** Puts on record what each account has paid so far, so that those seconds keep their price. */
async function keepFormerPrices(tx: Repositories, locked: Holder[], next: PlanView | null): Promise<Notice[]> {
  const ids = locked.map(({ account }) => account.organizationId);
  if (locked.length === 0) return [];
  // Not the clock, which may have passed into the next month since the accounts were locked.
  const thisMonth = monthOf(locked.map(({ now }) => now).reduce(earlierOf)).from;
  const former = Map.groupBy(await tx.formerPrices.after(ids, thisMonth), ({ organizationId }) => organizationId);
  const outgoing = locked.map((holder) => {
    const { account, now } = holder;
    const { organizationId, plan, openMonth } = account;
    const history = { former: former.get(organizationId) ?? [], latest: pricingOf(plan), usedThisMonth: !!openMonth };
    const pricing = outgoingPricing(history, pricingOf(next), now);
    const changes = !sameJson(history.latest, pricingOf(next));
    return {
      notice: { ...holder, pricesFrom: pricing.until },
      rows: changes ? [{ ...pricing, organizationId, now }] : [],
    };
  });
  await tx.formerPrices.keep(outgoing.flatMap(({ rows }) => rows));
  return outgoing.map(({ notice }) => notice);
}

function messageOf({ account: { plan: before }, now, pricesFrom }: Notice, plan: PlanView | null): string {
  if (plan === null) return "There is no plan any more.";
  const news = before?.id === plan.id ? `Plan ${plan.name} has changed.` : `The plan is now ${plan.name}.`;
  if (before !== null && sameJson(before.prices, plan.prices)) return `${news} The prices stay.`;
  const { currency, replicaHourMicros, asleepHourMicros, storageGibMonthMicros } = plan.prices;
  const [replica, asleep, storage] = [replicaHourMicros, asleepHourMicros, storageGibMonthMicros].map(
    (micros) => `${formatMicros(micros)} ${currency}`,
  );
  const from =
    pricesFrom > now
      ? `This month keeps its currency and prices. From ${pricesFrom.toISOString().slice(0, 10)}`
      : "From now on";
  return `${news} ${from}, a replica-hour costs ${replica}, an hour asleep ${asleep} and a GiB-month ${storage}.`;
}

/** The one way in which an account's prices change. The accounts were locked while they still had the former plan. */
export async function applyPlanChange(
  tx: Repositories,
  actor: Actor,
  verb: "set_plan" | "update_plan",
  locked: Holder[],
  plan: PlanView | null,
): Promise<void> {
  const concerned = (await keepFormerPrices(tx, locked, plan)).filter(({ deleted }) => !deleted);
  const notices = concerned.map((notice) => {
    const { organizationId: id, organizationName: slug } = notice.account;
    const details = { ...pricingOf(plan), limits: plan?.limits ?? null, pricesFrom: notice.pricesFrom.toISOString() };
    return { id, slug, details, message: messageOf(notice, plan) };
  });
  await tx.audit.recordAll(
    actor,
    notices.map(({ details, ...organization }) => ({ ...organizationAction(organization, verb), details })),
  );
  await tx.events.appendForOrganizations(
    "organization.plan_changed",
    notices.map(({ id, slug, details, message }) => ({
      ...details,
      organizationId: id,
      organizationName: slug,
      message,
    })),
  );
}
