import type { BootStanding, Repositories } from "@airfield/db";
import { controlPlaneMib, describeShortage } from "@airfield/domain";
import { advanceQueue, bootSlotsOf } from "../../boots/queue.ts";
import { freeMibOf } from "../../boots/shortage.ts";
import { blocked, type Holdup, waiting } from "../../engine/step.ts";
import type { ClusterContext } from "../context.ts";

/** Whoever frees a slot enqueues the next cluster; this only covers a lost job. */
const safetyNetMs = 10_000;
const promisedWaitMs = 1000;

async function changeQueue(
  ctx: ClusterContext,
  name: string,
  change: (tx: Repositories) => Promise<void>,
): Promise<void> {
  const { id, regionId } = ctx.cluster;
  const slots = await bootSlotsOf(ctx.services, ctx.runtime);
  const granted = await ctx.commit(name, (tx) => advanceQueue(tx, { regionId, slots }, () => change(tx)));
  await ctx.services.jobs.enqueue("provision", ...granted.filter((other) => other !== id));
}

async function queueUp(ctx: ClusterContext, memoryMib: number): Promise<BootStanding | undefined> {
  const { id: clusterId, regionId, organizationId } = ctx.cluster;
  await changeQueue(ctx, "queue for a boot slot", (tx) =>
    tx.boots.enqueue({ clusterId, regionId, organizationId, memoryMib }),
  );
  return ctx.services.store.boots.standing(clusterId);
}

/** Nothing is in the way once the region has both a slot and the memory for this start. */
export async function takeBootSlot(ctx: ClusterContext): Promise<Holdup | undefined> {
  const { cluster, services } = ctx;
  const neededMib = controlPlaneMib(ctx.spec);
  const freeMib = await freeMibOf(ctx.runtime);
  if (freeMib < neededMib) {
    const remedy = "It starts by itself once other clusters are deleted or asleep, or an operator adds memory.";
    return blocked("NotEnoughMemory", describeShortage(cluster.region.name, neededMib, freeMib), remedy);
  }
  const standing = (await services.store.boots.standing(cluster.id)) ?? (await queueUp(ctx, neededMib));
  if (!standing?.granted) return waiting("Other control planes are starting. This one is in the queue.", safetyNetMs);
  if (freeMib - standing.promisedMib >= neededMib) return undefined;
  return waiting("Memory is short until the control planes that are starting have settled.", promisedWaitMs);
}

export async function giveBackBootSlot(ctx: ClusterContext): Promise<void> {
  const { id } = ctx.cluster;
  if (!(await ctx.services.store.boots.has(id))) return;
  await changeQueue(ctx, "give back the boot slot", (tx) => tx.boots.remove(id));
}
