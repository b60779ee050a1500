import type { Client } from "../client.ts";
import { RegionRepository } from "./regions.ts";

export type * from "./regions.ts";

export interface RegionRepositories {
  regions: RegionRepository;
}

export function regionRepositories(client: Client): RegionRepositories {
  return { regions: new RegionRepository(client) };
}
