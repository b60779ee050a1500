import type { Client } from "../client.ts";
import { DiagnosisRepository } from "./diagnoses.ts";
import { RecoveryWindowRepository } from "./recovery-windows.ts";

export type * from "./diagnoses.ts";
export type * from "./recovery-windows.ts";

export interface DeadlockRepositories {
  diagnoses: DiagnosisRepository;
  recoveryWindows: RecoveryWindowRepository;
}

export function deadlockRepositories(client: Client): DeadlockRepositories {
  return { diagnoses: new DiagnosisRepository(client), recoveryWindows: new RecoveryWindowRepository(client) };
}
