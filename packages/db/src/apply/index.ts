import type { Connection } from "../client.ts";
import { LeaseRepository } from "../leases.ts";
import { BundleRepository } from "./bundles.ts";
import { InventoryRepository } from "./inventory.ts";
import { ApplyJobRepository } from "./jobs.ts";

export type * from "./bundles.ts";
export type * from "./inventory.ts";
export type * from "./jobs.ts";

export interface ApplyRepositories {
  applyJobs: ApplyJobRepository;
  applyLeases: LeaseRepository;
  bundles: BundleRepository;
  inventory: InventoryRepository;
}

export function applyRepositories(connection: Connection): ApplyRepositories {
  return {
    applyJobs: new ApplyJobRepository(connection),
    applyLeases: new LeaseRepository(connection, "apply"),
    bundles: new BundleRepository(connection),
    inventory: new InventoryRepository(connection),
  };
}
