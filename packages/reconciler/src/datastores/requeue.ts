import type { ReconcilerServices } from "../ports.ts";

/** Those that wait for a datastore, and those on the given one. */
export async function requeueClusters({ store, jobs }: ReconcilerServices, datastoreId?: string): Promise<void> {
  const { provision, teardown } = await store.placements.requeueClusters(datastoreId);
  await Promise.all([jobs.enqueue("provision", ...provision), jobs.enqueue("teardown", ...teardown)]);
}
