import type { BackupRecord } from "@airfield/db";
import { type SafetyBackupKind, systemActor } from "@airfield/domain";
import type { Context } from "../../engine/context.ts";

/** `guards` names the operation that the backup undoes. */
export async function findSafetyBackup(ctx: Context, guards: string): Promise<BackupRecord | undefined> {
  return (await ctx.services.store.backups.list({ clusterId: ctx.cluster.id, guards }, 1))[0];
}

/**
 * The backup that an operation waits for before it destroys or replaces data. It is asked for if there is none, or the
 * last failed `retryAfterMs` ago. Its end requeues the cluster.
 */
export async function safetyBackup(
  ctx: Context,
  kind: SafetyBackupKind,
  guards: string,
  retryAfterMs = Number.POSITIVE_INFINITY,
): Promise<BackupRecord> {
  const { clock, jobs } = ctx.services;
  const latest = await findSafetyBackup(ctx, guards);
  const again = latest?.state === "failed" && clock.now().getTime() - Number(latest.finishedAt) >= retryAfterMs;
  if (latest !== undefined && !again) return latest;
  const requested = await ctx.commit("ask for a backup", (tx) =>
    tx.backups.request(ctx.cluster, kind, systemActor.name, guards),
  );
  await jobs.enqueue("safeguards", requested.id);
  return latest ?? requested;
}
