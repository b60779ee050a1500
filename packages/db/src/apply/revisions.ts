import { type BundleSource, bundleLimits, type ChartInfo } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface BundleRevisionRecord {
  revision: number;
  source: BundleSource;
  authorName: string;
  rolledBackTo: number | null;
  createdAt: Date;
}

export class BundleRevisionRepository extends Repository {
  /** The oldest goes once there are more than are kept. */
  async add(bundleId: string, { source, ...fields }: Omit<BundleRevisionRecord, "createdAt">): Promise<void> {
    const data = { bundleId, ...fields, ...source, chart: source.chart ?? Prisma.DbNull, createdAt: this.clock.now() };
    await this.client.bundleRevision.create({ data, select: { revision: true } });
    await this.client.$executeRaw`
      DELETE FROM "BundleRevision" WHERE "bundleId" = ${bundleId} AND revision IN (
        SELECT revision FROM "BundleRevision" WHERE "bundleId" = ${bundleId}
        ORDER BY revision DESC OFFSET ${bundleLimits.revisions})`;
  }

  /** Newest first. */
  async ofBundle(bundleId: string): Promise<BundleRevisionRecord[]> {
    const rows = await this.client.bundleRevision.findMany({
      where: { bundleId },
      orderBy: { revision: "desc" },
      omit: { bundleId: true },
    });
    return rows.map(({ revision, authorName, rolledBackTo, createdAt, chart, ...files }) => ({
      revision,
      authorName,
      rolledBackTo,
      createdAt,
      source: { ...files, chart: chart as ChartInfo | null },
    }));
  }
}
