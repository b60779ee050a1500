import type { Client } from "../client.ts";
import { DatastoreRepository } from "./datastores.ts";
import { DeletionRepository } from "./deletions.ts";
import { OrphanRepository } from "./orphans.ts";
import { PlacementRepository } from "./placements.ts";
import { TombstoneRepository } from "./tombstones.ts";

export type * from "./datastores.ts";
export * from "./erase-cluster.ts";
export type * from "./orphans.ts";
export type * from "./placements.ts";
export type * from "./tombstones.ts";

export interface DatastoreRepositories {
  datastores: DatastoreRepository;
  deletions: DeletionRepository;
  orphans: OrphanRepository;
  placements: PlacementRepository;
  tombstones: TombstoneRepository;
}

export function datastoreRepositories(client: Client): DatastoreRepositories {
  return {
    datastores: new DatastoreRepository(client),
    deletions: new DeletionRepository(client),
    orphans: new OrphanRepository(client),
    placements: new PlacementRepository(client),
    tombstones: new TombstoneRepository(client),
  };
}
