import { type BackupKind, backupLimits } from "./backup.ts";

/** Only a newer backup that is complete pushes an older one out. Those made on demand stay until they are deleted. */
export function droppedByRetention<Backup extends { kind: BackupKind; state: string }>(
  newestFirst: readonly Backup[],
  keep: number,
): Backup[] {
  const kept: Partial<Record<BackupKind, number>> = { scheduled: keep, upgrade: backupLimits.upgrade };
  const complete = newestFirst.filter(({ state }) => state === "completed");
  return [
    ...Object.entries(kept).flatMap(([kind, count]) => complete.filter((one) => one.kind === kind).slice(count)),
    ...newestFirst.filter(({ state }) => state === "failed").slice(backupLimits.failed),
  ];
}
