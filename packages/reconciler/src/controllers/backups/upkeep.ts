import type { BackupRecord, Repositories } from "@airfield/db";
import {
  addSeconds,
  droppedByQuota,
  droppedByRetention,
  isStopped,
  nextBackupTime,
  nextDailyBackupTime,
  systemActor,
  undoSeconds,
} from "@airfield/domain";
import { backupQuotaOf } from "../../changes/backup-quota.ts";
import { type DiscardReason, discardBackup } from "../../changes/discard-backup.ts";
import { idOf } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";

async function discard({ store, jobs }: ReconcilerServices, ids: string[], reason: DiscardReason): Promise<void> {
  for (const id of ids) await store.transaction((tx) => discardBackup(tx, id, systemActor, reason));
  await jobs.enqueue("backups", ...ids);
}

export async function applyRetention(services: ReconcilerServices, { id, clusterId }: BackupRecord): Promise<void> {
  const { store, settings } = services;
  const cluster = await store.clusters.find(clusterId);
  if (cluster === undefined) return;
  const dropped = droppedByRetention(await store.backups.list({ clusterId }), cluster.spec.backups.keep);
  await discard(services, dropped.map(idOf), "retention");

  const scheduled = await store.backups.list({ clusterId, kind: "scheduled", states: ["completed"] });
  if (scheduled[0]?.id !== id) return;
  // Backups on demand push none out, since any member can make those.
  const quota = await backupQuotaOf(store, settings, await store.accounts.get(cluster.organizationId), ["scheduled"]);
  await discard(services, droppedByQuota(scheduled, quota).map(idOf), "quota");
}

export async function expireBackups(services: ReconcilerServices): Promise<void> {
  const deletedBefore = addSeconds(services.clock.now(), -services.settings.AIRFIELD_BACKUP_KEEP_AFTER_DELETION);
  const undoableSince = addSeconds(services.clock.now(), -undoSeconds);
  await discard(services, await services.store.backups.expiredIds(deletedBefore, undoableSince), "expiry");
}

async function runSchedule(tx: Repositories, clusterId: string, now: Date): Promise<void> {
  const cluster = await tx.clusters.lock(clusterId);
  // Another worker may have been first.
  const [entry] = await tx.backupSchedules.unsettled(now, clusterId);
  if (cluster === undefined || entry === undefined) return;
  const { schedule, timeZone, due } = entry;
  // A stopped cluster's data does not change, so its daily backups rest until it runs again.
  const covering = entry.coveredBy === null ? undefined : await tx.backups.find(entry.coveredBy);
  if (covering?.state === "completed") return tx.backupSchedules.plan(entry, null);

  const waiting = await tx.backups.list({ clusterId, kind: "scheduled", states: ["pending", "running"] }, 1);
  const wanted = due && cluster.firstReadyAt !== null && waiting.length === 0;
  const backup = wanted ? await tx.backups.request(cluster, "scheduled", systemActor.name) : undefined;
  const rests = schedule === null && isStopped(cluster.status);
  const nextAt = schedule === null ? nextDailyBackupTime(clusterId, now) : nextBackupTime(schedule, timeZone, now);
  await tx.backupSchedules.plan({ ...entry, coveredBy: rests && backup ? backup.id : null }, nextAt);
}

/** Times that were missed while no worker ran make one backup between them. */
export async function requestScheduledBackups({ store, clock }: ReconcilerServices): Promise<void> {
  const now = clock.now();
  for (const { clusterId } of await store.backupSchedules.unsettled(now)) {
    await store.transaction((tx) => runSchedule(tx, clusterId, now));
  }
}
