import type { PlacementRecord } from "@airfield/db";
import { setReadOnly } from "@airfield/etcd";
import { onStore } from "../../backups/failure.ts";
import type { Context } from "../../engine/context.ts";

/** Stops every writer, the API server's own included: it is the datastore that refuses them. */
export async function freeze(ctx: Context, placement: PlacementRecord): Promise<void> {
  const { services, cluster } = ctx;
  const frozen = { frozenAt: services.clock.now() };
  await ctx.commit("note the freeze", (tx) => tx.placements.update(placement.id, frozen));
  await ctx.effect("freeze the placement", () =>
    onStore(services, placement.datastore, (admin) => setReadOnly(admin, placement, true)).finally(async () => {
      // etcd checks no epoch. Had this worker been paused, another may have thawed the placement, and must again.
      await services.store.placements.update(placement.id, frozen);
      await services.store.schedule.requeue(cluster.id);
    }),
  );
}

export async function thaw(ctx: Context, placement: PlacementRecord): Promise<void> {
  await ctx.effect("thaw the placement", () =>
    onStore(ctx.services, placement.datastore, (admin) => setReadOnly(admin, placement, false)),
  );
  await ctx.commit("note the thaw", (tx) => tx.placements.update(placement.id, { frozenAt: null }));
}
