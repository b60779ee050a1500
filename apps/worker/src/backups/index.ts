import { homePath } from "@airfield/local/home";
import {
  expireBackups,
  type ReconcilerServices,
  requestScheduledBackups,
  sweepBackups,
  sweepIntervalMs,
  workOnBackup,
} from "@airfield/reconciler";
import type { SharedSettings } from "@airfield/settings";
import { type Repeating, repeat } from "../repeat.ts";

/** Each reads its store as fast as it can. */
const backupSlots = 2;
const upkeepIntervalMs = 15_000;

export function backupFolderOf({ AIRFIELD_HOME }: SharedSettings & { AIRFIELD_HOME?: string }): string | undefined {
  return AIRFIELD_HOME && homePath(AIRFIELD_HOME, "backups");
}

export function startBackupWork(services: ReconcilerServices): Repeating {
  const { jobs, log, workerName } = services;
  jobs.consume("backups", workerName, backupSlots, (id) => workOnBackup(services, id));
  const loops = [
    repeat("sweep backups", sweepIntervalMs, log, () => sweepBackups(services)),
    repeat("schedule backups", upkeepIntervalMs, log, () => requestScheduledBackups(services)),
    repeat("expire backups", upkeepIntervalMs, log, () => expireBackups(services)),
  ];
  return { stop: async () => void (await Promise.all(loops.map((loop) => loop.stop()))) };
}
