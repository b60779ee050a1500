import type { Connection } from "../client.ts";
import { DiagnosisRepository } from "./diagnoses.ts";
import { RecoveryWindowRepository } from "./recovery-windows.ts";

export type * from "./diagnoses.ts";
export type * from "./recovery-windows.ts";

export interface RecoveryRepositories {
  diagnoses: DiagnosisRepository;
  recoveryWindows: RecoveryWindowRepository;
}

export function recoveryRepositories(connection: Connection): RecoveryRepositories {
  return { diagnoses: new DiagnosisRepository(connection), recoveryWindows: new RecoveryWindowRepository(connection) };
}
