import { z } from "zod";

export const backupKind = z.enum(["manual", "scheduled", "upgrade", "restore", "deletion"]);
export type BackupKind = z.infer<typeof backupKind>;

/** Those that Airfield takes by itself, as the way back from what it does next. */
export type SafetyBackupKind = Exclude<BackupKind, "manual" | "scheduled">;

export const backupKindTitles: Record<BackupKind, string> = {
  manual: "On demand",
  scheduled: "Scheduled",
  upgrade: "Before an upgrade",
  restore: "Before a restore",
  deletion: "At deletion",
};

export const backupState = z.enum(["pending", "running", "completed", "failed"]);
export type BackupState = z.infer<typeof backupState>;

/** For each cluster. */
export const backupLimits = { manual: 20, upgrade: 3, restore: 5, deletion: 1, failed: 5 } as const;

/** How long the backup of what a restore replaced stays. */
export const undoSeconds = 7 * 86_400;

export function backupKeyContext(backupId: string): string {
  return `backup/${backupId}`;
}

export const backupView = z.object({
  id: z.string(),
  clusterId: z.string(),
  clusterName: z.string(),
  clusterDeletedAt: z.iso.datetime().nullable(),
  kind: backupKind,
  state: backupState,
  message: z.string().describe("Why the last attempt failed"),
  version: z.string().nullable().describe("The Kubernetes version that wrote the data"),
  revision: z.number().nullable().describe("The datastore's revision at which it was read"),
  objects: z.number().nullable(),
  dataBytes: z.number().nullable().describe("Of the keys and values"),
  fileBytes: z.number().nullable(),
  sha256: z.string().nullable().describe("Of the file"),
  createdBy: z.string(),
  createdAt: z.iso.datetime(),
  finishedAt: z.iso.datetime().nullable(),
  expiresAt: z.iso
    .datetime()
    .nullable()
    .describe("Set for one taken before a restore, and once its cluster is deleted"),
});
export type BackupView = z.infer<typeof backupView>;
