import type { CountedDatastore } from "@airfield/db";
import { closedBecause, DatastoreError, servesRegion } from "@airfield/domain";
import { createTenant, ensureIncarnation } from "@airfield/etcd";
import type { Context } from "../../engine/context.ts";
import { blocked, done, type Step, type StepResult, waiting } from "../../engine/step.ts";
import { thaw } from "./freeze.ts";
import { onDatastore } from "./on-datastore.ts";

const listedStores = 5;

function noDatastore(candidates: CountedDatastore[], preferred: string | null): StepResult {
  const none = preferred === null ? "There is no datastore." : `There is no datastore named ${preferred}.`;
  const reasons = candidates.slice(0, listedStores).map(closedBecause).join(" ") || none;
  return blocked(
    "NoDatastore",
    `Waiting for a datastore. ${reasons}`,
    "This goes on by itself once an operator adds or mends one.",
  );
}

export const chooseDatastore: Step<Context> = {
  name: "chooseDatastore",
  title: "Choose a datastore",
  needs: [],
  async run(ctx) {
    const { store } = ctx.services;
    const { id, preferredDatastore: preferred, regionId } = ctx.cluster;
    const placement = await store.placements.activeFor(id);
    // A cluster that has no data yet need not go down with a lost store.
    if (placement && (placement.provisionedAt !== null || placement.datastore.state !== "lost")) return done;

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
      return done;
    });
  },
};

export const createDatastoreUser: Step<Context> = {
  name: "createDatastoreUser",
  title: "Create the datastore user",
  needs: [chooseDatastore],
  async run(ctx) {
    const { store, jobs } = ctx.services;
    const placement = await store.placements.activeFor(ctx.cluster.id);
    if (placement === undefined) throw new Error("The cluster has no placement.");
    // A move or restore that ended while the store did not answer has left it frozen.
    if (placement.frozenAt !== null) await thaw(ctx, placement);
    if (placement.provisionedAt !== null) return done;
    const { datastore } = placement;
    return onDatastore(ctx, datastore, async (admin) => {
      const { cause, incarnation: checked } = datastore.health;
      if (cause !== null) throw new DatastoreError(cause);
      const incarnation = await ctx.effect("datastore marker", () => ensureIncarnation(admin));
      // A store that was wiped a moment ago may have come back without authentication.
      if (checked !== null && checked !== incarnation) {
        await jobs.enqueue("datastores", datastore.id);
        return waiting(`Datastore ${datastore.name} was replaced, and is being checked.`, 1000);
      }
      await ctx.effect("datastore user", () => createTenant(admin, placement));
      await ctx.commit("placement provisioned", (tx) =>
        tx.placements.update(placement.id, { provisionedAt: new Date(), incarnation }),
      );
      return done;
    });
  },
};
