import type { CountedDatastore, PlacementRecord } from "@airfield/db";
import {
  closedBecause,
  DatastoreError,
  isAirfieldError,
  isStoragePaused,
  servesRegion,
  waitsFor,
} from "@airfield/domain";
import { createTenant, ensureIncarnation } from "@airfield/etcd";
import { blocked, type Holdup, made, type StepResult, waiting } from "../../engine/step.ts";
import { step } from "../context.ts";
import { thaw } from "./freeze.ts";
import { onDatastore } from "./on-datastore.ts";

const listedStores = 5;

function noDatastore(candidates: CountedDatastore[], preferred: string | null): Holdup {
  const none = preferred === null ? "There is no datastore." : `There is no datastore named ${preferred}.`;
  const reasons = candidates.slice(0, listedStores).map(closedBecause).join(" ") || none;
  return blocked(
    "NoDatastore",
    `Waiting for a datastore. ${reasons}`,
    "This goes on by itself once an operator adds or mends one.",
  );
}

export const chooseDatastore = step({
  name: "chooseDatastore",
  title: "Choose a datastore",
  laterTitle: "Find the datastore",
  condition: "Ready",
  needs: {},
  async run(ctx): Promise<StepResult<PlacementRecord>> {
    const { store } = ctx.services;
    const { id, preferredDatastore: preferred, regionId } = ctx.cluster;
    const { placement } = ctx.facts;
    // A cluster that has no data yet need not go down with a lost store.
    if (placement && (placement.provisionedAt !== null || placement.datastore.state !== "lost")) return made(placement);

    const candidates = (await store.datastores.list())
      .filter((one) => servesRegion(one, regionId))
      .filter(({ name }) => preferred === null || name === preferred);
    const [emptiest] = candidates
      .filter((one) => closedBecause(one) === undefined)
      .sort((a, b) => a.tenants - b.tenants);
    if (emptiest === undefined) return noDatastore(candidates, preferred);
    return ctx.commit("placement", async (tx) => {
      const chosen = await tx.datastores.lock(emptiest.id);
      if (chosen === undefined || closedBecause(chosen) !== undefined || !servesRegion(chosen, regionId))
        return waiting("Choosing again.", 0);
      await tx.placements.place(id, chosen.id);
      const placed = await tx.placements.activeFor(id);
      return placed ? made(placed, { placement: placed }) : waiting("Choosing again.", 0);
    });
  },
});

export const createDatastoreUser = step({
  name: "createDatastoreUser",
  title: "Create the datastore user",
  laterTitle: "Check the datastore user",
  condition: "Ready",
  needs: { placement: chooseDatastore },
  async run(ctx, { placement }): Promise<StepResult<PlacementRecord>> {
    const { jobs, clock } = ctx.services;
    try {
      // The storage guard has left it frozen, or a move or restore that ended while the store did not answer.
      const paused = waitsFor(ctx.cluster, "wake") || isStoragePaused(ctx.facts.storage, ctx.facts.now);
      if (placement.frozenAt !== null && !paused) await thaw(ctx, placement);
    } catch (error) {
      if (!isAirfieldError(error)) throw error;
      return { ...blocked("StillFrozen", error.message), made: placement };
    }
    if (placement.provisionedAt !== null) return made(placement);
    const { datastore } = placement;
    return onDatastore<PlacementRecord>(ctx, datastore, async (admin) => {
      const { cause, incarnation: checked } = datastore.health;
      if (cause !== null) throw new DatastoreError(cause);
      const incarnation = await ctx.effect("datastore marker", () => ensureIncarnation(admin));
      // A store that was wiped a moment ago may have come back without authentication.
      if (checked !== null && checked !== incarnation) {
        await jobs.enqueue("datastores", datastore.id);
        return waiting(`Datastore ${datastore.name} was replaced, and is being checked.`, 1000);
      }
      await ctx.effect("datastore user", () => createTenant(admin, placement));
      const provisioned = { provisionedAt: clock.now(), incarnation };
      await ctx.commit("placement provisioned", (tx) => tx.placements.update(placement.id, provisioned));
      return made({ ...placement, ...provisioned });
    });
  },
});
