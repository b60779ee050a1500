import type { Client } from "../client.ts";
import { DefragmentationRepository } from "./defragmentations.ts";
import { StorageRepository } from "./storage.ts";

export type * from "./storage.ts";

export interface StorageRepositories {
  storage: StorageRepository;
  defragmentations: DefragmentationRepository;
}

export function storageRepositories(client: Client): StorageRepositories {
  return { storage: new StorageRepository(client), defragmentations: new DefragmentationRepository(client) };
}
