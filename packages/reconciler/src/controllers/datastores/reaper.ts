import type { OrphanPlace, OrphanRecord } from "@airfield/db";
import { DatastoreError, describeCause, errorMessage, orphanKinds, stopsCleanup } from "@airfield/domain";
import { countKeys, deleteRole, deleteUser, type EtcdClient, purgePage } from "@airfield/etcd";
import { retryTime } from "../../engine/backoff.ts";
import type { ReconcilerServices } from "../../ports.ts";

/** A cluster that is gone has no lease, and nobody may come after the reaper. */
const finalEpoch = 2 ** 31 - 1;

async function purge(admin: EtcdClient, prefix: string): Promise<void> {
  while ((await purgePage(admin, prefix)) > 0);
  const left = await countKeys(admin, prefix);
  if (left > 0) throw new Error(`${left} keys were written after the purge.`);
}

/** `remove` says whether the thing is gone. Several workers may reap at once: every removal is safe to repeat. */
async function reapEach(
  { store, clock, afterEffect }: ReconcilerServices,
  place: { datastoreId: string } | { regionId: string },
  remove: (orphan: OrphanRecord) => Promise<boolean>,
): Promise<void> {
  const due = await store.orphans.due(place, clock.now());
  for (const orphan of due.sort((a, b) => orphanKinds.indexOf(a.kind) - orphanKinds.indexOf(b.kind))) {
    const stillOpen = { ids: [orphan.id], states: ["open" as const] };
    if ((await store.orphans.count(stillOpen)) === 0) continue;
    try {
      if (!(await remove(orphan))) continue;
    } catch (error) {
      const { datastore } = orphan;
      const storeFailed = datastore !== null && error instanceof DatastoreError;
      const failure = storeFailed ? describeCause(datastore.name, error.cause) : errorMessage(error);
      await store.orphans.recordFailure(orphan.id, failure, retryTime(clock, orphan.attempts + 1));
      // One failure stands for the rest, which would each wait out a deadline.
      if (storeFailed) return;
      continue;
    }
    await afterEffect?.(`reap ${orphan.kind}`, orphan.clusterId ?? "");
    await store.orphans.move(stillOpen, "reaped", null);
  }
}

async function reapRuntime(services: ReconcilerServices, regionId: string): Promise<void> {
  const region = await services.store.regions.find(regionId);
  if (region?.health.cause !== null) return;
  await reapEach(services, { regionId }, async ({ kind, name: clusterId }) => {
    const runtime = services.runtimes.of(region);
    if (kind === "processes") return (await runtime.remove(clusterId, finalEpoch)) === "gone";
    await runtime.unroute(clusterId, finalEpoch);
    return true;
  });
}

/** Goes by the stored names, which derive from ids: a new cluster of the same name has others. */
async function reapDatastore(services: ReconcilerServices, datastoreId: string): Promise<void> {
  const { store, datastores } = services;
  const datastore = await store.datastores.find(datastoreId);
  if (datastore === undefined || (datastore.health.cause !== null && stopsCleanup(datastore.health.cause))) return;

  async function mayStillWrite(clusterId: string): Promise<boolean> {
    const writers = await store.orphans.list({ clusterId, states: ["open"], kinds: ["processes", "user"] });
    // Processes in a region that is away may never be heard of again, and without their user they cannot write.
    return writers.some(({ datastore, region }) =>
      region ? region.state !== "lost" && region.health.cause === null : datastore?.id === datastoreId,
    );
  }

  await reapEach(services, { datastoreId }, async ({ kind, name, clusterId }) => {
    if (kind === "prefix" && clusterId !== null && (await mayStillWrite(clusterId))) return false;
    const remove = kind === "prefix" ? purge : kind === "user" ? deleteUser : deleteRole;
    await datastores.use(datastore, (admin) => remove(admin, name));
    return true;
  });
}

export function reap(services: ReconcilerServices, { id, isDatastore }: OrphanPlace): Promise<void> {
  return isDatastore ? reapDatastore(services, id) : reapRuntime(services, id);
}
