import type { Connection } from "../client.ts";
import { DatastoreRepository } from "./datastores.ts";
import { DeletionRepository } from "./deletions.ts";
import { OrphanRepository } from "./orphans.ts";
import { PlacementRepository } from "./placements.ts";
import { TombstoneRepository } from "./tombstones.ts";

export type * from "./datastores.ts";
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

export function datastoreRepositories(connection: Connection): DatastoreRepositories {
  return {
    datastores: new DatastoreRepository(connection),
    deletions: new DeletionRepository(connection),
    orphans: new OrphanRepository(connection),
    placements: new PlacementRepository(connection),
    tombstones: new TombstoneRepository(connection),
  };
}
