import type { Client } from "../client.ts";
import { PlaneRepository } from "./planes.ts";
import { PoolRepository } from "./pools.ts";

export * from "./survey.ts";

export interface PoolRepositories {
  planes: PlaneRepository;
  pools: PoolRepository;
}

export function poolRepositories(client: Client): PoolRepositories {
  return { planes: new PlaneRepository(client), pools: new PoolRepository(client) };
}
