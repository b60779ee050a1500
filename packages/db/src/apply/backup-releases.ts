import { Repository } from "../repository.ts";
import type { ReleaseRecord } from "./releases.ts";

export type KeptRelease = Pick<ReleaseRecord, "bundleId" | "installedRevision" | "renderId" | "renderInputs">;

/** A cluster's releases as they were at a backup. They outlive the cluster, for the one that is made of that backup. */
export class BackupReleaseRepository extends Repository {
  /** In place of what an earlier attempt at the backup kept. */
  async keep(backupId: string, clusterId: string): Promise<void> {
    await this.client.backupRelease.deleteMany({ where: { backupId } });
    await this.client.$executeRaw`
      INSERT INTO "BackupRelease" ("backupId", "bundleId", "installedRevision", "renderId", "renderInputs")
      SELECT ${backupId}, "bundleId", "installedRevision", "renderId", "renderInputs"
      FROM "BundleRelease" WHERE "clusterId" = ${clusterId} FOR SHARE
      ON CONFLICT DO NOTHING`;
  }

  ofBackup(backupId: string): Promise<KeptRelease[]> {
    return this.client.backupRelease.findMany({ where: { backupId }, omit: { backupId: true } });
  }

  /** Of these bundles, gives the cluster the releases that it lacks. */
  async handTo(backupId: string, clusterId: string, bundleIds: readonly string[]): Promise<void> {
    const kept = (await this.ofBackup(backupId)).filter(({ bundleId }) => bundleIds.includes(bundleId));
    await this.client.bundleRelease.createMany({
      data: kept.map((each) => ({ ...each, clusterId })),
      skipDuplicates: true,
    });
  }
}
