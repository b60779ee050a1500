import type { AccountRecord, Repositories } from "@airfield/db";
import {
  type BackupKind,
  type BackupQuotaView,
  backupLimitOf,
  conflict,
  describeFileShare,
  kindsUnderQuota,
  leastRoomForFinalBackups,
} from "@airfield/domain";
import type { TunableSettings } from "@airfield/settings";

type Settings = Pick<TunableSettings, "AIRFIELD_BACKUP_QUOTA">;

export async function backupQuotaOf(
  { backups }: Repositories,
  settings: Settings,
  { organizationId, plan }: AccountRecord,
  kinds: readonly BackupKind[] = kindsUnderQuota,
): Promise<BackupQuotaView> {
  const bytes = await backups.bytesOf(organizationId, kinds);
  return { bytes, limitBytes: backupLimitOf(plan?.limits, settings.AIRFIELD_BACKUP_QUOTA) };
}

/** A final backup is never refused, so what bounds them is that no more clusters are made to be deleted. */
export async function requireRoomForFinalBackup(
  tx: Repositories,
  settings: Settings,
  account: AccountRecord,
): Promise<void> {
  const { bytes, limitBytes } = await backupQuotaOf(tx, settings, account, ["deletion"]);
  const roomBytes = Math.max(limitBytes, leastRoomForFinalBackups);
  if (bytes < roomBytes) return;
  const cause = `The final backups of deleted clusters take ${describeFileShare(bytes, roomBytes)}.`;
  throw conflict(`${cause} Delete some, or wait until they expire.`);
}
