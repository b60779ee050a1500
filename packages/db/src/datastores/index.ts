import type { Client } from "../client.ts";
import { PlacementRepository } from "./placements.ts";

export type * from "./placements.ts";

export interface DatastoreRepositories {
  placements: PlacementRepository;
}

export function datastoreRepositories(client: Client): DatastoreRepositories {
  return { placements: new PlacementRepository(client) };
}
