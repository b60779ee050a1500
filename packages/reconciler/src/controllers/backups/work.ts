import type { BackupChange, BackupRecord } from "@airfield/db";
import { AirfieldError, addSeconds, formatBytes, StaleEpochError } from "@airfield/domain";
import { failureOf } from "../../backups/failure.ts";
import { fileNameOf, locationForNewBackups, removeFiles, withTarget } from "../../backups/files.ts";
import { retryTime } from "../../engine/backoff.ts";
import { type Lease, withLease } from "../../engine/lease.ts";
import { enqueueAt } from "../../engine/schedule.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { writeBackupFile } from "./take.ts";
import { applyRetention } from "./upkeep.ts";

const maxAttempts = 3;
const removalRetrySeconds = 300;

/** Says false when the attempt is over, so that nothing was recorded. */
async function finish(services: ReconcilerServices, backup: BackupRecord, ending: BackupChange): Promise<boolean> {
  const { store, jobs } = services;
  const { id: backupId, kind, clusterId, clusterName, organizationId } = backup;
  let waiter: "teardown" | "provision" | undefined;
  const recorded = await store.transaction(async (tx) => {
    const cluster = await tx.clusters.lock(clusterId);
    if (!(await tx.backups.updateAttempt(backup, { ...ending, dueAt: null, finishedAt: services.clock.now() })))
      return false;
    if (cluster === undefined) return true;
    if (cluster.deletionRequestedAt !== null) waiter = "teardown";
    else if (backup.guards !== null) waiter = "provision";
    if (waiter) await tx.schedule.requeue(clusterId);
    const message =
      ending.state === "completed"
        ? `Backup ${backupId} holds ${ending.objects} objects in ${formatBytes(ending.fileBytes ?? 0)}.`
        : `Backup ${backupId} failed. ${ending.message}`;
    const subject = { id: clusterId, name: clusterName, organizationId };
    const type = ending.state === "completed" ? "backup.completed" : "backup.failed";
    await tx.events.appendForCluster(subject, type, message, { backupId, kind });
    return true;
  });
  if (!recorded) return false;
  await services.afterEffect?.("record a backup", clusterId);
  await applyRetention(services, backup);
  if (waiter) await jobs.enqueue(waiter, clusterId);
  return true;
}

async function writeFile(
  services: ReconcilerServices,
  backup: BackupRecord,
  location: string,
  lost: AbortSignal,
): Promise<BackupChange> {
  const { store, log } = services;
  const removeEarlier = (): Promise<void> => removeFiles(services, backup, backup.attempt - 1);
  // A location is only forgotten once it is empty. Otherwise what is left goes with the backup at the latest.
  if (backup.location !== location) await removeEarlier();
  else await removeEarlier().catch((error: unknown) => log.warn({ error }, "could not remove an attempt's file"));
  if (backup.attempt > maxAttempts) throw new AirfieldError("conflict", "The worker stopped at each attempt.");
  if (!(await store.backups.updateAttempt(backup, { location }))) throw new StaleEpochError("The attempt is over.");
  return writeBackupFile(services, { ...backup, location }, lost);
}

async function attempt(services: ReconcilerServices, id: string, { epoch, lost }: Lease): Promise<void> {
  const backup = await services.store.backups.find(id);
  if (backup?.attempt !== epoch) return;
  const location = locationForNewBackups(services);
  let written: BackupChange;
  try {
    written = await writeFile(services, backup, location, lost);
  } catch (error) {
    services.log.warn({ error, backupId: backup.id, clusterId: backup.clusterId }, "an attempt at a backup failed");
    const { message, final } = failureOf(error);
    if (final || backup.attempt >= maxAttempts)
      return void (await finish(services, backup, { state: "failed", message }));
    const dueAt = retryTime(services.clock, backup.attempt + 1);
    await services.store.backups.updateAttempt(backup, { state: "pending", message, dueAt });
    return enqueueAt(services, "backups", backup.id, dueAt);
  }
  await services.afterEffect?.("write a backup's file", backup.clusterId);
  if (await finish(services, backup, { ...written, state: "completed", message: "" })) return;
  await withTarget(services, location, (target) => target.remove(fileNameOf(backup)));
}

/** The row goes last, so that no file is ever without one. */
async function remove(services: ReconcilerServices, backup: BackupRecord): Promise<void> {
  const { store, log } = services;
  try {
    await removeFiles(services, backup, backup.attempt);
  } catch (error) {
    log.warn({ error, backupId: backup.id }, "could not remove a backup's file");
    return store.backups.postponeRemoval(
      backup.id,
      addSeconds(services.clock.now(), removalRetrySeconds),
      failureOf(error).message,
    );
  }
  await store.backups.remove(backup.id);
}

/** Takes the backup, or removes it, if that is due. It needs neither the cluster's lease nor its API server. */
export async function workOnBackup(services: ReconcilerServices, id: string): Promise<void> {
  const { store } = services;
  if ((await withLease(services, id, (lease) => attempt(services, id, lease), store.backups)) !== "busy") return;
  const backup = await store.backups.find(id);
  if (backup?.state === "deleting" && (backup.dueAt === null || backup.dueAt <= services.clock.now()))
    await remove(services, backup);
}
