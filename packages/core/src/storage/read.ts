import { describeStorage, type StorageView, storageLimitsOf, storageView, toView } from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, findCluster } from "../clusters/find.ts";

export async function readStorage(call: Call, ref: ClusterRef): Promise<StorageView> {
  const { store, settings } = call;
  const { id, organizationId } = await findCluster(call, ref, "viewer");
  const [stored, placement, { plan }, totals] = await Promise.all([
    store.storage.get(id),
    store.placements.activeFor(id),
    store.accounts.get(organizationId),
    store.storage.totals([organizationId]),
  ]);
  return toView(storageView, {
    ...stored,
    message: describeStorage(stored),
    organizationBytes: totals.get(organizationId) ?? 0,
    limits: storageLimitsOf({
      settingBytes: settings.AIRFIELD_CLUSTER_STORAGE_LIMIT,
      planBytes: plan?.limits.storageBytes ?? null,
      storeQuotaBytes: placement?.datastore.health.quotaBytes ?? null,
    }),
  });
}
