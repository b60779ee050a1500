import type { PlacementRecord } from "@airfield/db";
import {
  type DeletionPolicy,
  deletionRules,
  errorMessage,
  isRetained,
  isStepDone,
  StaleEpochError,
  type TeardownStepName,
  teardownTitles,
} from "@airfield/domain";
import { countKeys, deleteRole, deleteUser, type EtcdClient, ensureIncarnation, purgePage } from "@airfield/etcd";
import { wasReplaced } from "../../datastores/condition.ts";
import { blocked, done, graph, regionOutage, type StepResult, waiting } from "../../engine/step.ts";
import type { ClusterContext, ClusterStep } from "../context.ts";
import { onDatastore } from "../steps/on-datastore.ts";
import { takeFinalBackup } from "./final-backup.ts";

type Work = (ctx: ClusterContext) => Promise<StepResult>;

export function needsRuntime(name: string): boolean {
  return name === "unroute" || name === "stopControlPlane";
}

/** A lost region keeps these from running. They do not count as done, so what they leave goes on record. */
export function isPassedOver({ cluster }: ClusterContext, name: string): boolean {
  return needsRuntime(name) && cluster.region.state === "lost" && !isStepDone(cluster.status.steps, name);
}

/** The runtime refuses to bring back what it has removed, so these steps stay done. */
function inRuntime(name: TeardownStepName, work: (ctx: ClusterContext, epoch: number) => Promise<StepResult>): Work {
  return async (ctx) => {
    if (isStepDone(ctx.cluster.status.steps, name) || isPassedOver(ctx, name)) return done;
    const outage = regionOutage(ctx);
    if (outage) return outage;
    return ctx.effect(name, (epoch) =>
      work(ctx, epoch).catch((error: unknown) => {
        if (error instanceof StaleEpochError) throw error;
        return blocked("RuntimeFailed", `The runtime failed: ${errorMessage(error)}`);
      }),
    );
  };
}

/** A lost store is not asked. */
function inDatastores(
  work: (ctx: ClusterContext, placement: PlacementRecord, admin: EtcdClient) => Promise<StepResult>,
  skip: (placement: PlacementRecord, policy: DeletionPolicy) => boolean,
): Work {
  return async (ctx) => {
    const { policy } = deletionRules(ctx.cluster.spec, ctx.services.settings);
    for (const placement of await ctx.services.store.placements.ofClusters(ctx.cluster.id)) {
      if (placement.datastore.state === "lost" || skip(placement, policy)) continue;
      const result = await onDatastore(ctx, placement.datastore, (admin) => work(ctx, placement, admin));
      if (result.state !== "done") return result;
    }
    return done;
  };
}

/** Data stays while its user may exist, which it can after a lost store was reinstated meanwhile. */
function keepsData(placement: PlacementRecord, policy: DeletionPolicy): boolean {
  return placement.revokedAt === null || isRetained(placement, policy);
}

const unroute = inRuntime("unroute", async ({ runtime, cluster }, epoch) => {
  await runtime.unroute(cluster.id, epoch);
  return done;
});

const stopControlPlane = inRuntime("stopControlPlane", async ({ runtime, cluster }, epoch) => {
  if ((await runtime.remove(cluster.id, epoch)) === "gone") return done;
  return waiting("Waiting for its processes to end.", cluster.stuckSince === null ? 200 : 5000);
});

const revokeDatastoreUser = inDatastores(
  async (ctx, { id, user, role }, admin) => {
    await ctx.effect("delete datastore user", () => deleteUser(admin, user));
    await ctx.effect("delete datastore role", () => deleteRole(admin, role));
    await ctx.commit("placement revoked", (tx) => tx.placements.update(id, { revokedAt: tx.clock.now() }));
    return done;
  },
  ({ revokedAt }) => revokedAt !== null,
);

/** Then a large purge gives its slot to the next deletion. */
const pagesAtOnce = 20;

const purgeKeys = inDatastores(async (ctx, { prefix }, admin) => {
  let left = 0;
  for (let page = 0; page < pagesAtOnce; page++) {
    left = await ctx.effect("purge page", () => purgePage(admin, prefix));
    if (left === 0) return done;
  }
  return waiting(`${left} keys are left.`, 0);
}, keepsData);

const verifyPurged: Work = async (ctx) => {
  const purged = { placementIds: [] as string[], notes: [] as string[] };
  const result = await inDatastores(async (_, placement, admin) => {
    const left = await countKeys(admin, placement.prefix);
    if (left > 0)
      return blocked("KeysReturned", `${left} keys were written after the purge.`, "Airfield purges again.");
    if (wasReplaced(placement, await ensureIncarnation(admin)))
      purged.notes.push(
        `Datastore ${placement.datastore.name} had been wiped or replaced, so none of its data was there.`,
      );
    purged.placementIds.push(placement.id);
    return done;
  }, keepsData)(ctx);
  return { ...result, found: { purged } };
};

/** Each step needs the one before. */
function inOrder(works: Partial<Record<TeardownStepName, Work>>): readonly ClusterStep[] {
  const steps: ClusterStep[] = [];
  for (const [name, run] of Object.entries(works)) {
    const previous = steps.at(-1);
    steps.push({ name, title: teardownTitles[name as TeardownStepName], needs: previous ? { previous } : {}, run });
  }
  return graph(...steps);
}

export const teardown = inOrder({
  unroute,
  stopControlPlane,
  takeFinalBackup,
  revokeDatastoreUser,
  purgeKeys,
  verifyPurged,
});
