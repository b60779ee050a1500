import type { ReconcilerServices } from "../ports.ts";

/** A kubeconfig runs out with the key or token that fetched it, but its watches would go on. */
export async function revokeGrantsOfExpiredKeys({ store }: ReconcilerServices): Promise<void> {
  for (const grants of await store.grants.ofExpiredKeys()) {
    await store.transaction(async (tx) => {
      await tx.clusters.lock(grants.clusterId);
      await tx.schedule.requeue(...(await tx.grants.revoke(grants)));
    });
  }
}
