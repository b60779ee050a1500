import type { AccountRecord, Repositories } from "@airfield/db";
import {
  addSeconds,
  amountsAsJson,
  earlierOf,
  formatDuration,
  lastReportBoundary,
  mebibyte,
  monthOf,
  periodOf,
  splitByMonth,
  sumAmounts,
  type TimeSpan,
} from "@airfield/domain";
import { costOfParts, priceMonth, rateViewOf } from "./price-month.ts";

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
  const { organizationId, organizationName } = account;
  const period = periodOf(month.from);
  const { plan, prices, parts } = await priceMonth(tx, account, month, month.to);
  await tx.usage.close(organizationId, period, parts.at(-1) ?? { plan, prices }, now);
  await tx.events.append(organizationId, "usage.period_closed", `The usage of ${period} is final.`, {
    organizationName,
    period,
    ...amountsAsJson(sumAmounts(parts.flatMap(({ lines }) => lines))),
    plan,
    prices,
    costMicros: costOfParts(parts),
    rates: parts.map(rateViewOf),
  });
}

/** Reports each window and closes each month that has ended, and in which no outage can still be found. */
export async function settleAccount(tx: Repositories, organizationId: string, windowSeconds: number): Promise<void> {
  const { account, now } = await tx.accounts.lock(organizationId);
  const certainUntil = earlierOf(now, (await tx.probes.unprobedFrom(organizationId)) ?? now);
  const thisMonth = monthOf(certainUntil).from;
  const until = lastReportBoundary(certainUntil, windowSeconds);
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
