import { admit, lastScheduledChange, nextScheduledChange, systemActor } from "@airfield/domain";
import { putToSleep, wakeUp } from "../../../changes/sleep.ts";
import type { ClusterContext } from "../../context.ts";

/** Acts on a time that has come, and notes the next. Says whether it changed the cluster, which outdates the facts. */
export async function followSchedule(ctx: ClusterContext): Promise<boolean> {
  const { id, spec, scheduledAt } = ctx.cluster;
  const next = nextScheduledChange(spec, ctx.now)?.at ?? null;
  if (next?.getTime() === scheduledAt?.getTime()) return false;
  const last = lastScheduledChange(spec, ctx.now);
  const due = scheduledAt !== null && last !== undefined && last.at >= scheduledAt ? last : undefined;
  await ctx.commit("follow the sleep schedule", async (tx) => {
    const cluster = await tx.clusters.get(id);
    if (cluster.deletionRequestedAt !== null) return;
    await tx.clusters.update(id, { scheduledAt: next });
    await tx.schedule.requeue(id);
    const { asleepSince, wokenAt } = cluster;
    // What somebody chose after that time stands.
    if (due === undefined || due.at < (asleepSince ?? wokenAt ?? due.at)) return;
    const request = { actor: systemActor, cause: "schedule" } as const;
    if (!due.asleep && asleepSince !== null) await wakeUp(tx, cluster, request);
    if (!due.asleep || asleepSince !== null) return;
    // The schedule runs on through a suspension, which it does not lift.
    const { verdict } = admit({ ...(await tx.clusters.lifeOf(cluster)), suspension: null }, "sleep");
    if (verdict !== "refuse") await putToSleep(tx, cluster, request);
  });
  return true;
}
