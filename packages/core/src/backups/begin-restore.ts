// What a restore in place and one as a new cluster share.
import { type BackupRecord, type ClusterRecord, type Repositories, transactionOrDryRun } from "@airfield/db";
import { type ClusterSpec, type ClusterView, conflict, type RestorePreview } from "@airfield/domain";
import type { Call } from "../call.ts";
import { clusterAction } from "../clusters/find.ts";
import { viewOf } from "../clusters/view.ts";
import { confirmPreview } from "../resource-version.ts";
import { ownBackup } from "./backups.ts";

export type RestoreResult = ClusterView & { preview: RestorePreview | null; previewDigest: string | null };
export type Previewing = { dryRun?: boolean; previewDigest?: string };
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

/** `begin` is the restore's transaction. A preview rolls it back, and has a worker read the backup. */
export async function startOrPreview(
  call: Call,
  backupId: string,
  { dryRun, previewDigest: expected }: Previewing,
  begin: (tx: Repositories) => Promise<ClusterRecord>,
): Promise<RestoreResult> {
  if (dryRun || expected !== undefined) {
    const { rehearsed, bundleNames } = await transactionOrDryRun(call.store, true, async (tx) => {
      const rehearsed = await begin(tx);
      return { rehearsed, bundleNames: await tx.bundles.namesAttachedTo(rehearsed.id) };
    });
    const asked = { backupId, clusterId: rehearsed.id, bundleNames };
    const preview = await call.jobs.ask("previewRestore", asked, previewTimeoutMs);
    const previewDigest = confirmPreview([backupId, preview], expected);
    if (dryRun) return { ...viewOf(rehearsed), preview, previewDigest };
  }
  const cluster = await call.store.transaction(begin);
  void call.jobs.enqueue("provision", cluster.id);
  return { ...viewOf(cluster), preview: null, previewDigest: expected ?? null };
}
