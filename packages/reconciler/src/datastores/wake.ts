import type { ReconcilerServices } from "../services.ts";

/** Those that wait for a datastore, and those on the given one. */
export async function wakeClusters({ store, jobs }: ReconcilerServices, datastoreId?: string): Promise<void> {
  const { provision, teardown } = await store.placements.wakeClusters(datastoreId);
  await Promise.all([jobs.hint("provision", ...provision), jobs.hint("teardown", ...teardown)]);
}
