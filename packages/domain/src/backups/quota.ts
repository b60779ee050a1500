import { z } from "zod";
import type { BackupKind } from "./backup.ts";

/** The other kinds are the way back from something that Airfield does, so no quota may stand in their way. */
export const kindsUnderQuota: readonly BackupKind[] = ["manual", "scheduled"];

/** A week of daily backups of full clusters, and a few made on demand. */
const backupsPerStorage = 10;
/** A full quota shortens a cluster's history to this at worst, and never ends its scheduled backups. */
const scheduledBeyondQuota = 3;

export const leastRoomForFinalBackups = 1024 ** 3;

export const backupQuotaView = z.object({
  bytes: z.int().describe("Of the organisation's scheduled backups and those made on demand"),
  limitBytes: z.int(),
});
export type BackupQuotaView = z.infer<typeof backupQuotaView>;

export function backupLimitOf(
  plan: { backupBytes: number | null; storageBytes: number | null } | undefined,
  defaultBytes: number,
): number {
  const storageBytes = plan?.storageBytes ?? null;
  return plan?.backupBytes ?? (storageBytes === null ? defaultBytes : backupsPerStorage * storageBytes);
}

/** The oldest of one cluster's scheduled backups that have to go, for its newest to fit. */
export function droppedByQuota<Backup extends { fileBytes: number | null }>(
  newestFirst: readonly Backup[],
  { bytes, limitBytes }: BackupQuotaView,
): Backup[] {
  const dropped: Backup[] = [];
  let excess = bytes - limitBytes;
  for (const backup of newestFirst.slice(scheduledBeyondQuota).reverse()) {
    if (excess <= 0) break;
    dropped.push(backup);
    excess -= backup.fileBytes ?? 0;
  }
  return dropped;
}

/** What a backup leaves free for etcd and Postgres. Those outside the quota may go further, so that room is kept for them. */
export function diskReserveFor(kind: BackupKind, diskBytes: number): number {
  const reserve = Math.min(diskBytes / 10, 4 * 1024 ** 3);
  return kindsUnderQuota.includes(kind) ? reserve : reserve / 2;
}
