import type { HelmHookRequest, ReleaseProgress } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

/** One bundle in one cluster. */
export interface ReleaseRecord {
  bundleId: string;
  /** The last content whose objects all applied. */
  installedRevision: number | null;
  renderId: string | null;
  renderInputs: string | null;
  /** Null while nothing is under way. */
  progress: ReleaseProgress | null;
  hookRequest: HelmHookRequest | null;
}

export type ReleaseChange = Partial<Omit<ReleaseRecord, "bundleId" | "hookRequest">>;

export class BundleReleaseRepository extends Repository {
  async ofCluster(clusterId: string): Promise<ReleaseRecord[]> {
    const rows = await this.client.bundleRelease.findMany({ where: { clusterId }, omit: { clusterId: true } });
    return rows as ReleaseRecord[];
  }

  /** Makes the row if it is missing, and leaves its other columns alone. */
  async save(clusterId: string, bundleId: string, { progress, ...change }: ReleaseChange): Promise<void> {
    const data = { ...change, progress: progress === null ? Prisma.DbNull : progress };
    await this.client.bundleRelease.upsert({
      where: { clusterId_bundleId: { clusterId, bundleId } },
      create: { clusterId, bundleId, ...data },
      update: data,
      select: { bundleId: true },
    });
  }

  async remove(clusterId: string, bundleId: string): Promise<void> {
    await this.client.bundleRelease.deleteMany({ where: { clusterId, bundleId } });
  }

  async retryFailedHooks(clusterId: string): Promise<void> {
    await this.client.$executeRaw`
      UPDATE "BundleRelease" SET "hookRequest" = 'retry ' || (progress #>> '{attempt,id}')
      WHERE "clusterId" = ${clusterId} AND progress #>> '{attempt,step}' = 'failed'
        AND "hookRequest" IS DISTINCT FROM 'skip ' || (progress #>> '{attempt,id}')`;
  }

  /** False when no Helm hook holds the bundle up. */
  async skipHook(clusterId: string, bundleId: string): Promise<boolean> {
    const changed = await this.client.$executeRaw`
      UPDATE "BundleRelease" SET "hookRequest" = 'skip ' || (progress #>> '{attempt,id}')
      WHERE "clusterId" = ${clusterId} AND "bundleId" = ${bundleId} AND progress #>> '{attempt,id}' IS NOT NULL`;
    return changed > 0;
  }
}
