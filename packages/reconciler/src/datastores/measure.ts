import type { MeteredCluster } from "@airfield/db";
import { mebibyte } from "@airfield/domain";
import { measurePrefix } from "@airfield/etcd";
import type { ReconcilerServices } from "../ports.ts";

/** Rounded up to whole MiB, since leases and events make even an idle cluster's bytes waver. */
export async function measureStorage(
  { store, datastores }: ReconcilerServices,
  cluster: MeteredCluster,
): Promise<void> {
  const placement = await store.placements.activeFor(cluster.id);
  if (placement === undefined) return;
  const measured = await datastores.use(placement.datastore, (admin) => measurePrefix(admin, placement.prefix));
  const bytes = Math.ceil(measured / mebibyte) * mebibyte;
  if (bytes === (await store.meters.storedBytes(cluster.id))) return;
  await store.transaction((tx) => tx.meters.setStorage(cluster, bytes));
}
