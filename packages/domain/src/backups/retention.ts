import { type BackupKind, backupLimits } from "./backup.ts";

/** Only a newer backup that is complete pushes an older one out. Those made on demand stay until they are deleted. */
export function droppedByRetention<Backup extends { kind: BackupKind; state: string }>(
  newestFirst: readonly Backup[],
  keep: number,
): Backup[] {
  const { upgrade, restore, deletion } = backupLimits;
  const kept: Partial<Record<BackupKind, number>> = { scheduled: keep, upgrade, deletion };
  const complete = newestFirst.filter(({ state }) => state === "completed");
  return [
    ...Object.entries(kept).flatMap(([kind, count]) => complete.filter((one) => one.kind === kind).slice(count)),
    // Whoever tries one backup after another still needs what the first restore replaced.
    ...complete.filter(({ kind }) => kind === "restore").slice(restore - 1, -1),
    ...newestFirst.filter(({ state }) => state === "failed").slice(backupLimits.failed),
  ];
}
