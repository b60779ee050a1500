import { addSeconds } from "@airfield/domain";
import { sweepLease } from "@airfield/jobs";
import type { Watch } from "../engine/controller.ts";
import type { ReconcilerServices } from "../ports.ts";

const sweepLimit = 500;
/** What still waits is offered again at each sweep, and a worker renews far fewer than this in a second. */
const renewalLimit = 100;
const daySeconds = 86_400;
const attemptsKeptSeconds = 30 * daySeconds;

/** Enqueues whatever is due, which is why a lost job costs only seconds. */
export async function sweep({ store, jobs, clock }: ReconcilerServices): Promise<void> {
  const due = await store.schedule.due(clock.now(), sweepLimit, renewalLimit);
  const byQueue = Map.groupBy(due, ({ deleting, renewal }) => {
    if (deleting) return "teardown";
    return renewal ? "certificates" : "provision";
  });
  await Promise.all([...byQueue].map(([queue, clusters]) => jobs.enqueue(queue, ...clusters.map(({ id }) => id))));
  await jobs.claim(sweepLease.name, sweepLease.holder, sweepLease.ms);
}

/** The clusters that have processes or a route, for drift that nothing reported. The sleeping ones take turns. */
export function clustersToResync(): (services: ReconcilerServices) => Promise<string[]> {
  let round = 0;
  return ({ store }) => store.sleepers.withSomethingRunning({ round: round++ });
}

/** A runtime's report stands nowhere in Postgres, so its region stays noted here until a queue has taken its clusters. */
export function watchRuntimes({ store, jobs, runtimes }: ReconcilerServices, _: string, ended: AbortSignal): Watch {
  const unsynced = new Set<string>();
  runtimes.watch(async (clusterId, regionId) => {
    if (clusterId === undefined || !(await jobs.enqueue("provision", clusterId))) unsynced.add(regionId);
  }, ended);
  return {
    async check() {
      for (const regionId of [...unsynced]) {
        const ids = await store.sleepers.withSomethingRunning({ regionId });
        unsynced.delete(regionId);
        if (!(await jobs.enqueue("provision", ...ids))) unsynced.add(regionId);
      }
    },
  };
}

export async function removeExpiredRows({ store, clock }: ReconcilerServices): Promise<void> {
  const yesterday = addSeconds(clock.now(), -daySeconds);
  await store.grants.removeExpired(yesterday);
  await store.revocations.removeBefore(addSeconds(clock.now(), -attemptsKeptSeconds));
  await store.joinTokens.removeExpired(yesterday);
  await store.regions.removeCandidates({ createdAt: { lt: addSeconds(clock.now(), -600) } });
  await store.idempotency.removeBefore(yesterday);
  await store.disruptions.removeBefore(yesterday);
  await store.pools.removeClaimsBefore(yesterday);
  await store.deletions.removeAttemptsBefore(addSeconds(clock.now(), -attemptsKeptSeconds));
  await store.deliveries.removeFinishedBefore(addSeconds(clock.now(), -attemptsKeptSeconds));
}
