import type { GuardedCluster, StorageRecord } from "@airfield/db";
import { describeStorage, type EventType, mebibyte, type StorageState } from "@airfield/domain";
import type { ReconcilerServices } from "../../ports.ts";

const eventTypes: Record<StorageState, EventType> = {
  ok: "cluster.storage_available",
  warning: "cluster.storage_warning",
  full: "cluster.storage_full",
  blocked: "cluster.storage_blocked",
};

/** An idle cluster's bytes waver, and storing each move would make an idle platform write. */
function differs(stored: StorageRecord, seen: StorageRecord): boolean {
  const moved = (field: "bytes" | "historyBytes" | "refusedAtBytes"): boolean =>
    Math.abs((seen[field] ?? 0) - (stored[field] ?? 0)) >= mebibyte;
  const judgedAnew = stored.state !== seen.state || stored.cause !== seen.cause;
  return judgedAnew || moved("bytes") || moved("historyBytes") || moved("refusedAtBytes");
}

/** A change of state requeues the cluster, whose next reconcile hands the API server its rules. */
export async function saveVerdict(
  { store, jobs }: ReconcilerServices,
  cluster: GuardedCluster,
  seen: StorageRecord,
): Promise<void> {
  if (!differs(cluster.stored, seen)) return;
  const requeued = await store.transaction(async (tx) => {
    if ((await tx.clusters.lock(cluster.id))?.deletionRequestedAt !== null) return false;
    const before = await tx.storage.get(cluster.id);
    await tx.storage.save(cluster, seen);
    if (before.state === seen.state && before.cause === seen.cause) return false;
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
}
