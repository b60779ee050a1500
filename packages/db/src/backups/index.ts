import type { Client } from "../client.ts";
import { BackupRepository } from "./backups.ts";
import { BackupScheduleRepository } from "./schedules.ts";
import { TransferRepository } from "./transfers.ts";

export type * from "./backups.ts";
export type * from "./schedules.ts";
export type * from "./transfers.ts";

export interface BackupRepositories {
  backups: BackupRepository;
  backupSchedules: BackupScheduleRepository;
  transfers: TransferRepository;
}

export function backupRepositories(client: Client): BackupRepositories {
  return {
    backups: new BackupRepository(client),
    backupSchedules: new BackupScheduleRepository(client),
    transfers: new TransferRepository(client),
  };
}
