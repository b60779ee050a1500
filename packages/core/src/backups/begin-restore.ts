// What a restore in place and one as a new cluster share.
import type { BackupRecord, ClusterRecord, Repositories } from "@airfield/db";
import { type ClusterSpec, type ClusterView, conflict, type RestorePreview } from "@airfield/domain";
import type { Call } from "../call.ts";
import { clusterAction } from "../clusters/find.ts";
import { viewOf } from "../clusters/view.ts";
import { ownBackup } from "./backups.ts";

export type RestoreResult = ClusterView & { preview: RestorePreview | null };
export type CompleteBackup = BackupRecord & { spec: ClusterSpec };

const previewTimeoutMs = 60_000;

export async function lockComplete(tx: Repositories, organizationId: string, id: string): Promise<CompleteBackup> {
  const { spec, ...backup } = ownBackup(await tx.backups.lock(id), organizationId, id);
  if (backup.state === "completed" && spec !== null) return { ...backup, spec };
  const state = backup.state === "failed" ? "failed" : "is not complete yet";
  throw conflict(`Backup ${id} ${state}, so it cannot be restored.`);
}

export async function announce(
  call: Call,
  tx: Repositories,
  cluster: ClusterRecord,
  backup: BackupRecord,
): Promise<void> {
  const details = { backupId: backup.id, sourceClusterId: backup.clusterId };
  await tx.audit.record(call.actor, clusterAction(cluster, "cluster.restore", details));
  const message = `${call.actor.name} started a restore from backup ${backup.id}.`;
  await tx.events.appendForCluster(cluster, "cluster.restore_started", message, details);
}

/** Sets a restore going that was committed, or previews one that was rolled back. */
export async function startOrPreview(
  call: Call,
  cluster: ClusterRecord,
  { backupId, dryRun }: { backupId: string; dryRun: boolean },
): Promise<RestoreResult> {
  if (!dryRun) void call.jobs.enqueue("provision", cluster.id);
  const asked = { backupId, clusterId: cluster.id, labels: cluster.labels };
  return {
    ...viewOf(cluster),
    preview: dryRun ? await call.jobs.ask("previewRestore", asked, previewTimeoutMs) : null,
  };
}
