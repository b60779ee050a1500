import type { Connection } from "../client.ts";
import { PlaneRepository } from "./planes.ts";
import { PoolRepository } from "./pools.ts";

export interface PoolRepositories {
  planes: PlaneRepository;
  pools: PoolRepository;
}

export function poolRepositories(connection: Connection): PoolRepositories {
  return { planes: new PlaneRepository(connection), pools: new PoolRepository(connection) };
}
