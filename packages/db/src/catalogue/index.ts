import type { Connection } from "../client.ts";
import { CatalogueRepository } from "./entries.ts";

export type * from "./entries.ts";

export interface CatalogueRepositories {
  catalogue: CatalogueRepository;
}

export function catalogueRepositories(connection: Connection): CatalogueRepositories {
  return { catalogue: new CatalogueRepository(connection) };
}
