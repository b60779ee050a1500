import type { Connection } from "../client.ts";
import { RegionRepository } from "./regions.ts";

export type * from "./regions.ts";

export interface RegionRepositories {
  regions: RegionRepository;
}

export function regionRepositories(connection: Connection): RegionRepositories {
  return { regions: new RegionRepository(connection) };
}
