import { pathToFileURL } from "node:url";
import {
  type BackupTarget,
  locationOf,
  type OpenedBackup,
  openTarget,
  readBackup,
  type S3Access,
} from "@airfield/backup";
import type { BackupRecord } from "@airfield/db";
import { AirfieldError, backupKeyContext, conflict } from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";

/** Stored in place of the home's path, which changes when the platform is rebuilt elsewhere. */
const inHome = "home";

function s3AccessOf(settings: ReconcilerServices["settings"]): S3Access {
  return {
    endpoint: settings.AIRFIELD_BACKUP_S3_ENDPOINT,
    region: settings.AIRFIELD_BACKUP_S3_REGION,
    accessKeyId: settings.AIRFIELD_BACKUP_S3_ACCESS_KEY_ID ?? "",
    secretAccessKey: settings.AIRFIELD_BACKUP_S3_SECRET_ACCESS_KEY ?? "",
  };
}

export function locationForNewBackups({ settings }: ReconcilerServices): string {
  return locationOf(settings.AIRFIELD_BACKUP_URL ?? inHome, s3AccessOf(settings));
}

/** Each attempt has a file of its own, so that a paused worker that comes back overwrites nothing. */
export function fileNameOf({ clusterId, id, attempt }: Pick<BackupRecord, "clusterId" | "id" | "attempt">): string {
  return `${clusterId}-${id}-${attempt}.backup`;
}

export async function withTarget<Result>(
  { settings, backupFolder }: ReconcilerServices,
  location: string,
  work: (target: BackupTarget) => Promise<Result>,
  reserve?: (diskBytes: number) => number,
): Promise<Result> {
  const url = location === inHome ? backupFolder && pathToFileURL(backupFolder).href : location;
  if (!url) {
    throw conflict("There is no place for backups. The operator must set AIRFIELD_BACKUP_URL.");
  }
  const target = await openTarget(url, s3AccessOf(settings), reserve);
  return work(target).finally(() => target.close());
}

/** Those of every attempt up to `lastAttempt`. */
export async function removeFiles(
  services: ReconcilerServices,
  backup: BackupRecord,
  lastAttempt: number,
): Promise<void> {
  if (backup.location === null || lastAttempt === 0) return;
  await withTarget(services, backup.location, async (target) => {
    for (let attempt = 1; attempt <= lastAttempt; attempt++) await target.remove(fileNameOf({ ...backup, attempt }));
  });
}

export async function openBackup<Result>(
  services: ReconcilerServices,
  backupId: string,
  use: (backup: OpenedBackup) => Promise<Result>,
): Promise<Result> {
  const backup = await services.store.backups.find(backupId);
  if (!backup?.sealedKey || !backup.location || !backup.sha256) {
    throw new AirfieldError("not_found", "The backup was deleted.");
  }
  const key = services.keyring.unseal(backup.sealedKey, backupKeyContext(backup.id));
  const access = { key: () => key, sha256: backup.sha256 };
  return withTarget(services, backup.location, (target) => readBackup(target.get(fileNameOf(backup)), access, use));
}
