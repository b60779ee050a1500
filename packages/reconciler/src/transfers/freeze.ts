import type { PlacementRecord } from "@airfield/db";
import { setReadOnly } from "@airfield/etcd";
import { onStore } from "../backups/failure.ts";
import type { Pass } from "../engine/pass.ts";

/** Stops every writer, the API server's own included: it is the datastore that refuses them. */
export async function freeze(pass: Pass, placement: PlacementRecord): Promise<void> {
  const { services, cluster } = pass;
  const frozen = { frozenAt: new Date() };
  await pass.commit("note the freeze", (tx) => tx.placements.update(placement.id, frozen));
  await pass.effect("freeze the placement", () =>
    onStore(services, placement.datastore, (admin) => setReadOnly(admin, placement, true)).finally(async () => {
      // etcd checks no epoch. Had this worker been paused, another may have thawed the placement, and must again.
      await services.store.placements.update(placement.id, frozen);
      await services.store.schedule.wake(cluster.id);
    }),
  );
}

export async function thaw(pass: Pass, placement: PlacementRecord): Promise<void> {
  await pass.effect("thaw the placement", () =>
    onStore(pass.services, placement.datastore, (admin) => setReadOnly(admin, placement, false)),
  );
  await pass.commit("note the thaw", (tx) => tx.placements.update(placement.id, { frozenAt: null }));
}
