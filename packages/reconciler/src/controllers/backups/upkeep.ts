import type { BackupFilter, BackupRecord } from "@airfield/db";
import { addSeconds, backupLimits, nextBackupTime, systemActor } from "@airfield/domain";
import type { ReconcilerServices } from "../../ports.ts";

async function discard({ store, jobs }: ReconcilerServices, ids: string[]): Promise<void> {
  for (const id of ids) await store.transaction((tx) => tx.backups.discard(id));
  await jobs.enqueue("backups", ...ids);
}

/** Only a newer backup that is complete pushes an older one out. Those made on demand stay until they are deleted. */
export async function applyRetention(services: ReconcilerServices, { clusterId }: BackupRecord): Promise<void> {
  const { store } = services;
  const cluster = await store.clusters.find(clusterId);
  if (cluster === undefined) return;
  const rules: [BackupFilter, kept: number][] = [
    [{ kind: "scheduled", states: ["completed"] }, cluster.spec.backups.keep],
    [{ kind: "upgrade", states: ["completed"] }, backupLimits.upgrade],
    [{ states: ["failed"] }, backupLimits.failed],
  ];
  for (const [filter, kept] of rules) {
    const ids = (await store.backups.list({ ...filter, clusterId })).map(({ id }) => id);
    await discard(services, ids.slice(kept));
  }
}

export async function expireBackups(services: ReconcilerServices): Promise<void> {
  const deletedBefore = addSeconds(services.clock.now(), -services.settings.AIRFIELD_BACKUP_KEEP_AFTER_DELETION);
  await discard(services, await services.store.backups.expiredIds(deletedBefore));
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
