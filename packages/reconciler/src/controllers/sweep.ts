import { addSeconds } from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";

export { sweepIntervalMs } from "../engine/schedule.ts";

const sweepLimit = 500;
/** What still waits is offered again at each sweep, and a worker renews far fewer than this in a second. */
const renewalLimit = 100;
const daySeconds = 86_400;

/** Enqueues whatever is due, which is why a lost job costs only seconds. */
export async function sweep({ store, jobs }: ReconcilerServices): Promise<void> {
  const due = await store.schedule.due(new Date(), sweepLimit, renewalLimit);
  const byQueue = Map.groupBy(due, ({ deleting, renewal }) => {
    if (deleting) return "teardown";
    return renewal ? "certificates" : "provision";
  });
  await Promise.all([...byQueue].map(([queue, clusters]) => jobs.enqueue(queue, ...clusters.map(({ id }) => id))));
}

/**
 * Looks at every cluster that has processes or a route, for drift that nothing reported. A look at a converged one
 * writes nothing. Given the number of a `round`, it takes only that round's share of the sleeping ones.
 */
export async function resync({ store, jobs }: ReconcilerServices, round?: number): Promise<boolean> {
  return jobs.enqueue("provision", ...(await store.sleepers.withSomethingRunning({ round })));
}

export async function removeExpiredRows({ store }: ReconcilerServices): Promise<void> {
  const yesterday = addSeconds(new Date(), -daySeconds);
  await store.grants.removeExpired(yesterday);
  await store.joinTokens.removeExpired(yesterday);
  await store.regions.removeCandidates({ createdAt: { lt: addSeconds(new Date(), -600) } });
  await store.idempotency.removeBefore(yesterday);
  await store.disruptions.removeBefore(yesterday);
  await store.pools.removeClaimsBefore(yesterday);
}
