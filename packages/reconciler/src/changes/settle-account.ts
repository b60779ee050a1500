import type { AccountRecord, Repositories } from "@airfield/db";
import {
  addSeconds,
  amountsAsJson,
  formatDuration,
  mebibyte,
  monthOf,
  periodOf,
  splitByMonth,
  sumAmounts,
  type TimeSpan,
  totalCostInMicros,
} from "@airfield/domain";

/** Keeps an event's body small, however many clusters an organisation has. */
const clustersPerEvent = 200;

async function report(tx: Repositories, account: AccountRecord, span: TimeSpan): Promise<void> {
  const { organizationId, organizationName, stripeCustomerId: customerId } = account;
  const lines = await tx.usage.byCluster(organizationId, span);
  const [from, to] = [span.from.toISOString(), span.to.toISOString()];
  for (let first = 0; first < lines.length; first += clustersPerEvent) {
    const part = lines.slice(first, first + clustersPerEvent);
    const total = sumAmounts(part);
    const message = `${formatDuration(total.controlPlaneSeconds)} of control-plane time from ${from} to ${to}.`;
    await tx.events.append(organizationId, "usage.reported", message, {
      organizationName,
      period: periodOf(span.from),
      from,
      to,
      ...amountsAsJson(total),
      items: part.map((line) => ({ ...line, ...amountsAsJson(line) })),
    });
  }
  if (customerId === null) return;
  const { controlPlaneSeconds, asleepSeconds, storageByteSeconds } = sumAmounts(lines);
  // The span's end already belongs to the next one, which may be in the next month.
  const timestamp = addSeconds(span.to, -1);
  await tx.stripe.queue(
    { organizationId, customerId, timestamp },
    {
      controlPlane: BigInt(controlPlaneSeconds),
      asleep: BigInt(asleepSeconds),
      storage: storageByteSeconds / BigInt(mebibyte),
    },
  );
}

async function closeMonth(tx: Repositories, account: AccountRecord, month: TimeSpan, now: Date): Promise<void> {
  const { organizationId, organizationName, plan } = account;
  const period = periodOf(month.from);
  const lines = await tx.usage.byCluster(organizationId, month);
  await tx.usage.close(organizationId, period, plan, now);
  await tx.events.append(organizationId, "usage.period_closed", `The usage of ${period} is final.`, {
    organizationName,
    period,
    ...amountsAsJson(sumAmounts(lines)),
    plan: plan?.name ?? null,
    prices: plan?.prices ?? null,
    costMicros: plan && totalCostInMicros(lines, plan.prices),
  });
}

/**
 * Reports usage up to `reportUntil` and closes every month that has ended. Whatever changes prices calls this first,
 * so a month gets the prices in force at its end, however late a worker comes to it.
 */
export async function settleAccount(tx: Repositories, organizationId: string, reportUntil?: Date): Promise<void> {
  const { account, now } = await tx.accounts.lock(organizationId);
  const thisMonth = monthOf(now).from;
  const until = reportUntil && reportUntil > thisMonth ? reportUntil : thisMonth;
  if (account.unreported && account.reportedUntil < until) {
    for (const span of splitByMonth({ from: account.reportedUntil, to: until })) await report(tx, account, span);
    const unreported = (await tx.usage.nextUse(organizationId, until)) !== null;
    await tx.accounts.update(organizationId, { reportedUntil: until, unreported });
  }
  for (let { openMonth } = account; openMonth !== null && openMonth < thisMonth; ) {
    const month = monthOf(openMonth);
    await closeMonth(tx, account, month, now);
    const next = await tx.usage.nextUse(organizationId, month.to);
    openMonth = next && monthOf(next).from;
    // A clock that is set back must not reach into a closed month.
    const reportedUntil = account.reportedUntil < until && !account.unreported ? until : undefined;
    await tx.accounts.update(organizationId, { openMonth, reportedUntil });
  }
}
