import type { Connection } from "../client.ts";
import { PoolRepository } from "./pools.ts";
import { WarmControlPlaneRepository } from "./warm-control-planes.ts";

export interface PoolRepositories {
  warm: WarmControlPlaneRepository;
  pools: PoolRepository;
}

export function poolRepositories(connection: Connection): PoolRepositories {
  return { warm: new WarmControlPlaneRepository(connection), pools: new PoolRepository(connection) };
}
