import type { Connection } from "../client.ts";
import { LeaseRepository } from "../leases.ts";
import { BackupReleaseRepository } from "./backup-releases.ts";
import { BundleRepository } from "./bundles.ts";
import { BundleFileRepository } from "./files.ts";
import { HealthRepository } from "./health.ts";
import { InventoryRepository } from "./inventory.ts";
import { ApplyJobRepository } from "./jobs.ts";
import { BundleReleaseRepository } from "./releases.ts";
import { BundleRevisionRepository } from "./revisions.ts";

export type * from "./bundles.ts";
export type * from "./health.ts";
export type * from "./inventory.ts";
export type * from "./jobs.ts";
export type * from "./releases.ts";
export type * from "./revisions.ts";

export interface ApplyRepositories {
  applyJobs: ApplyJobRepository;
  applyLeases: LeaseRepository;
  backupReleases: BackupReleaseRepository;
  bundles: BundleRepository;
  bundleFiles: BundleFileRepository;
  bundleReleases: BundleReleaseRepository;
  bundleRevisions: BundleRevisionRepository;
  health: HealthRepository;
  inventory: InventoryRepository;
}

export function applyRepositories(connection: Connection): ApplyRepositories {
  return {
    applyJobs: new ApplyJobRepository(connection),
    applyLeases: new LeaseRepository(connection, "apply"),
    backupReleases: new BackupReleaseRepository(connection),
    bundles: new BundleRepository(connection),
    bundleFiles: new BundleFileRepository(connection),
    bundleReleases: new BundleReleaseRepository(connection),
    bundleRevisions: new BundleRevisionRepository(connection),
    health: new HealthRepository(connection),
    inventory: new InventoryRepository(connection),
  };
}
