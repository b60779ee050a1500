import type { Connection } from "../client.ts";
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

export function backupRepositories(connection: Connection): BackupRepositories {
  return {
    backups: new BackupRepository(connection),
    backupSchedules: new BackupScheduleRepository(connection),
    transfers: new TransferRepository(connection),
  };
}
