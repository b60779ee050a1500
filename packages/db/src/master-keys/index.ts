import type { Connection } from "../client.ts";
import { MasterKeyRepository } from "./master-keys.ts";
import { SealedValueRepository } from "./sealed-values.ts";
import { WorkerRepository } from "./workers.ts";

export * from "./labels-in-use.ts";
export { type MasterKeyRecord, masterKeyAction, type PublicMasterKey } from "./master-keys.ts";
export * from "./sealed-columns.ts";

export interface MasterKeyRepositories {
  masterKeys: MasterKeyRepository;
  sealedValues: SealedValueRepository;
  workers: WorkerRepository;
}

export function masterKeyRepositories(connection: Connection): MasterKeyRepositories {
  return {
    masterKeys: new MasterKeyRepository(connection),
    sealedValues: new SealedValueRepository(connection),
    workers: new WorkerRepository(connection),
  };
}
