import type { Repositories } from "@airfield/db";
import { isPooled } from "@airfield/domain";

type Subject = { id: string; name: string; organizationId: string };

/** Only the first reason counts. The caller holds the cluster's row. */
export async function skipFinalBackup(tx: Repositories, cluster: Subject, why: string): Promise<void> {
  if (isPooled(cluster) || !(await tx.deletions.skipBackup(cluster.id, why))) return;
  await tx.events.appendForCluster(cluster, "backup.skipped", `It gets no final backup. ${why}`, { kind: "deletion" });
}

/** Ends what a cluster that is about to go can no longer finish. Returns the id of its final backup, if it has one. */
export async function closeBackups(tx: Repositories, cluster: Subject): Promise<string | null> {
  const message = "The deletion ended first.";
  const unfinished = await tx.backups.markClusterDeleted(cluster.id, message);
  for (const { id: backupId, kind } of unfinished) {
    const failed = `Backup ${backupId} failed. ${message}`;
    await tx.events.appendForCluster(cluster, "backup.failed", failed, { backupId, kind });
  }
  const [final] = await tx.backups.list({ clusterId: cluster.id, kind: "deletion", states: ["completed"] }, 1);
  if (final === undefined) await skipFinalBackup(tx, cluster, message);
  return final?.id ?? null;
}
