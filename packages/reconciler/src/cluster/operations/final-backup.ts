import type { PlacementRecord } from "@airfield/db";
import { isPooled, isStepDone, isUnderWay } from "@airfield/domain";
import { countKeys, ensureIncarnation } from "@airfield/etcd";
import { skipFinalBackup } from "../../changes/final-backup.ts";
import { dataLoss } from "../../datastores/condition.ts";
import { blocked, done, type StepResult, waiting } from "../../engine/step.ts";
import type { ClusterContext } from "../context.ts";
import { onDatastore } from "../steps/on-datastore.ts";
import { findSafetyBackup, safetyBackup } from "../steps/safety-backup.ts";
import { activate } from "./transfer/switch.ts";

const patienceMs = 3600_000;
const shortestRetryMs = 15_000;
const checkMs = 3000;
const neverHeldData = "It never held data.";

/** From Postgres alone. */
async function whyPointless({ cluster, services, facts: { placement } }: ClusterContext): Promise<string | undefined> {
  if (!placement?.provisionedAt || cluster.keysCreatedAt === null) return neverHeldData;
  const organization = await services.store.organizations.findBySlug(cluster.organizationName);
  if (organization?.deletionRequestedAt) return "Its organisation is being deleted.";
  if (services.settings.AIRFIELD_BACKUP_KEEP_AFTER_DELETION === 0) return "This platform keeps none after a deletion.";
  return dataLoss(placement);
}

async function skip(ctx: ClusterContext, why: string): Promise<StepResult> {
  await ctx.commit("skip the final backup", (tx) => skipFinalBackup(tx, ctx.cluster, why));
  return done;
}

/** When a move's or restore's copy is lost, what it was to replace is all that is left to save. */
async function fellBackToSource(ctx: ClusterContext, active: PlacementRecord): Promise<boolean> {
  const { cluster } = ctx;
  if (!isUnderWay(cluster.transfer) || dataLoss(active) === undefined) return false;
  const placements = await ctx.services.store.placements.ofClusters(cluster.id);
  const source = placements.find(({ id }) => id === cluster.transfer?.sourcePlacementId);
  if (source === undefined || source.revokedAt !== null || dataLoss(source) !== undefined) return false;
  await ctx.commit("go back to the source", (tx) =>
    activate(tx, cluster, source, cluster.transfer?.fromVersion ?? null),
  );
  return true;
}

async function awaitOwnBackup(ctx: ClusterContext, failingSince: Date | null): Promise<StepResult> {
  const failingMs = (time: Date): number => time.getTime() - (failingSince ?? time).getTime();
  const last = await findSafetyBackup(ctx, "deletion");
  // The clock alone proves nothing: the store or the workers may have been away for the hour.
  if (last?.state === "failed" && failingMs(last.createdAt) >= patienceMs)
    return skip(ctx, `It has failed for an hour. ${last.message}`);
  const retryAfterMs = failingMs(ctx.now) >= patienceMs ? 0 : Math.max(shortestRetryMs, failingMs(ctx.now) / 3);
  const { state, message, createdAt } = await safetyBackup(ctx, "deletion", "deletion", retryAfterMs);
  if (state === "completed") return done;
  if (state !== "failed") return waiting("Taking its final backup.", checkMs);
  if (failingSince === null)
    await ctx.commit("note the failing backup", (tx) => tx.deletions.noteFailingBackup(ctx.cluster.id, createdAt));
  const remedy = `Airfield tries for an hour, and then goes on without one. An admin can decline it now with \`airfield cluster delete ${ctx.cluster.name} --no-backup\`.`;
  return blocked("BackupFailed", `The final backup failed. ${message}`, remedy);
}

export async function takeFinalBackup(ctx: ClusterContext): Promise<StepResult> {
  const { cluster, services } = ctx;
  const { placement } = ctx.facts;
  // The purge may have begun once the user is revoked.
  if (isPooled(cluster) || isStepDone(cluster.status.steps, "takeFinalBackup") || placement?.revokedAt) return done;
  if (placement && (await fellBackToSource(ctx, placement))) return waiting("Going back to the data as it was.", 0);
  const pointless = await whyPointless(ctx);
  if (pointless !== undefined || placement === undefined) return skip(ctx, pointless ?? neverHeldData);

  const unfinished = await services.store.backups.list({ clusterId: cluster.id, states: ["pending", "running"] });
  const accepted = unfinished.find(({ kind }) => kind !== "deletion");
  if (accepted) return waiting(`Finishing backup ${accepted.id}.`, checkMs);
  const { backupSkipped, backupFailingSince } = await services.store.deletions.finalBackup(cluster.id);
  if (backupSkipped !== null) return done;
  // While the store does not answer, nothing could be purged either, so that time does not count against the backup.
  return onDatastore(ctx, placement.datastore, async (admin) => {
    const loss = dataLoss(placement, await ensureIncarnation(admin));
    if (loss !== undefined) return skip(ctx, loss);
    const unused = cluster.firstReadyAt === null && (await countKeys(admin, placement.prefix)) === 0;
    return unused ? skip(ctx, neverHeldData) : awaitOwnBackup(ctx, backupFailingSince);
  });
}

/** A control plane that cannot be stopped may end in a force-orphan. Says whether the backup is still being taken. */
export async function backUpAhead(ctx: ClusterContext): Promise<boolean> {
  const { cluster, services } = ctx;
  if (isPooled(cluster) || (await whyPointless(ctx)) !== undefined) return false;
  const { backupSkipped } = await services.store.deletions.finalBackup(cluster.id);
  if (backupSkipped !== null) return false;
  return (await safetyBackup(ctx, "deletion", "deletion before the stop", patienceMs)).finishedAt === null;
}
