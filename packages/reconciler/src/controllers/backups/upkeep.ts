import type { BackupRecord } from "@airfield/db";
import { addSeconds, droppedByRetention, nextBackupTime, systemActor, undoSeconds } from "@airfield/domain";
import { type DiscardReason, discardBackup } from "../../changes/discard-backup.ts";
import { idOf } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";

async function discard({ store, jobs }: ReconcilerServices, ids: string[], reason: DiscardReason): Promise<void> {
  for (const id of ids) await store.transaction((tx) => discardBackup(tx, id, systemActor, reason));
  await jobs.enqueue("backups", ...ids);
}

export async function applyRetention(services: ReconcilerServices, { clusterId }: BackupRecord): Promise<void> {
  const { store } = services;
  const cluster = await store.clusters.find(clusterId);
  if (cluster === undefined) return;
  const dropped = droppedByRetention(await store.backups.list({ clusterId }), cluster.spec.backups.keep);
  await discard(services, dropped.map(idOf), "retention");
}

export async function expireBackups(services: ReconcilerServices): Promise<void> {
  const deletedBefore = addSeconds(services.clock.now(), -services.settings.AIRFIELD_BACKUP_KEEP_AFTER_DELETION);
  const undoableSince = addSeconds(services.clock.now(), -undoSeconds);
  await discard(services, await services.store.backups.expiredIds(deletedBefore, undoableSince), "expiry");
}

/** Times that were missed while no worker ran make one backup between them. */
export async function requestScheduledBackups({ store, clock }: ReconcilerServices): Promise<void> {
  const now = clock.now();
  for (const { clusterId } of await store.backupSchedules.unsettled(now)) {
    await store.transaction(async (tx) => {
      const cluster = await tx.clusters.lock(clusterId);
      // Another worker may have been first.
      const [entry] = await tx.backupSchedules.unsettled(now, clusterId);
      if (cluster === undefined || entry === undefined) return;
      await tx.backupSchedules.plan(entry, nextBackupTime(entry.schedule, entry.timeZone, now));
      if (!entry.due || cluster.firstReadyAt === null) return;
      const waiting = await tx.backups.list({ clusterId, kind: "scheduled", states: ["pending", "running"] }, 1);
      if (waiting.length === 0) await tx.backups.request(cluster, "scheduled", systemActor.name);
    });
  }
}
