import type { Connection } from "../client.ts";
import { LeaseRepository } from "../leases.ts";
import { DefragmentationRepository } from "./defragmentations.ts";
import { StorageRepository } from "./storage.ts";

export type * from "./storage.ts";

export interface StorageRepositories {
  storage: StorageRepository;
  defragmentations: DefragmentationRepository;
  defragmentationLeases: LeaseRepository;
}

export function storageRepositories(connection: Connection): StorageRepositories {
  return {
    storage: new StorageRepository(connection),
    defragmentations: new DefragmentationRepository(connection),
    defragmentationLeases: new LeaseRepository(connection, "defragment"),
  };
}
