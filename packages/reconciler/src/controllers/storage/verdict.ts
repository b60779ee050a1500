import type { GuardedCluster, StorageRecord } from "@airfield/db";
import { describeStorage, type EventType, mebibyte, type StorageState } from "@airfield/domain";
import { setReadOnly } from "@airfield/etcd";
import type { ReconcilerServices } from "../../ports.ts";

const eventTypes: Record<StorageState, EventType> = {
  ok: "cluster.storage_available",
  warning: "cluster.storage_warning",
  full: "cluster.storage_full",
  blocked: "cluster.storage_blocked",
  locked: "cluster.storage_locked",
};

function pauseChanged(stored: StorageRecord, seen: StorageRecord): boolean {
  return stored.pausedUntil?.getTime() !== seen.pausedUntil?.getTime();
}

/** An idle cluster's bytes waver, and storing each move would make an idle platform write. */
function differs(stored: StorageRecord, seen: StorageRecord): boolean {
  const moved = (field: "bytes" | "historyBytes" | "refusedAtBytes"): boolean =>
    Math.abs((seen[field] ?? 0) - (stored[field] ?? 0)) >= mebibyte;
  const judgedAnew = stored.state !== seen.state || stored.cause !== seen.cause;
  return judgedAnew || pauseChanged(stored, seen) || moved("bytes") || moved("historyBytes") || moved("refusedAtBytes");
}

/** Not through the cluster's reconcile, nor past the health check: a store under a flood is slow to answer both. */
async function pauseWrites({ store, datastores, clock }: ReconcilerServices, cluster: GuardedCluster): Promise<void> {
  const placement = await store.placements.activeFor(cluster.id);
  if (placement?.prefix !== cluster.prefix) return;
  await setReadOnly(datastores.admin(placement.datastore), placement, true).finally(async () => {
    // Had this been slow, the pause may be over already, and must be lifted again.
    await store.placements.update(placement.id, { frozenAt: clock.now() });
    await store.schedule.requeue(cluster.id);
  });
}

/** A change requeues the cluster, whose next reconcile hands the API server its rules, or ends a pause. */
export async function saveVerdict(
  services: ReconcilerServices,
  cluster: GuardedCluster,
  seen: StorageRecord,
): Promise<void> {
  const { store, jobs } = services;
  if (!differs(cluster.stored, seen)) return;
  const requeued = await store.transaction(async (tx) => {
    if ((await tx.clusters.lock(cluster.id))?.deletionRequestedAt !== null) return false;
    const before = await tx.storage.get(cluster.id);
    await tx.storage.save(cluster, seen);
    // At a pause's end too, since the reconcile that ended the one before may have cleared the mark of this one.
    const placement = pauseChanged(before, seen) ? await tx.placements.activeFor(cluster.id) : undefined;
    if (placement) await tx.placements.update(placement.id, { frozenAt: seen.measuredAt });
    else if (before.state === seen.state && before.cause === seen.cause) return false;
    await tx.schedule.requeue(cluster.id);
    if (before.state === seen.state) return true;
    // So that the organisation's quota shows why.
    const metered = Math.ceil(seen.bytes / mebibyte) * mebibyte;
    if (metered !== (await tx.meters.storedBytes(cluster.id))) await tx.meters.setStorage(cluster, metered);
    const { cause, bytes, historyBytes } = seen;
    await tx.events.appendForCluster(cluster, eventTypes[seen.state], describeStorage(seen), {
      cause,
      bytes,
      historyBytes,
    });
    return true;
  });
  if (requeued) void jobs.enqueue("provision", cluster.id);
  if (seen.pausedUntil !== null) await pauseWrites(services, cluster);
}
