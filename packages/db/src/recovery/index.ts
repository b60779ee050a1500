import type { Client } from "../client.ts";
import { DiagnosisRepository } from "./diagnoses.ts";
import { RecoveryWindowRepository } from "./recovery-windows.ts";

export type * from "./diagnoses.ts";
export type * from "./recovery-windows.ts";

export interface RecoveryRepositories {
  diagnoses: DiagnosisRepository;
  recoveryWindows: RecoveryWindowRepository;
}

export function recoveryRepositories(client: Client): RecoveryRepositories {
  return { diagnoses: new DiagnosisRepository(client), recoveryWindows: new RecoveryWindowRepository(client) };
}
