import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import { attached, authorHasRights } from "./conditions.ts";

export interface BundleFields {
  sealedObjects: string;
  objectCount: number;
  clusterId: string | null;
  selector: Record<string, string> | null;
  authorId: string;
  authorName: string;
  deletedAt: Date | null;
}

export interface BundleRecord extends Omit<BundleFields, "sealedObjects"> {
  id: string;
  organizationId: string;
  name: string;
  revision: number;
  createdAt: Date;
  updatedAt: Date;
  clusterName: string | null;
  authorized: boolean;
  /** The names of the clusters that it belongs in now. */
  targets: string[];
}

export interface ClusterBundle extends BundleFields {
  id: string;
  name: string;
  revision: number;
  authorized: boolean;
  /** False when only its objects are left in the cluster. */
  attached: boolean;
}

export type LivingBundle = Pick<ClusterBundle, "id" | "name" | "sealedObjects">;

export class BundleRepository extends Repository {
  async insert(bundle: BundleFields & { id: string; organizationId: string; name: string }): Promise<void> {
    const data = { ...bundle, selector: bundle.selector ?? Prisma.DbNull };
    await this.client.manifestBundle.create({ data, select: { id: true } });
  }

  /** Makes a new revision. */
  async update(id: string, { selector, ...change }: Partial<BundleFields>): Promise<void> {
    await this.client.manifestBundle.update({
      where: { id },
      data: { ...change, selector: selector === null ? Prisma.DbNull : selector, revision: { increment: 1 } },
      select: { id: true },
    });
  }

  /** In order of name. An organisation has few, so they are read at once. */
  ofOrganization(organizationId: string): Promise<BundleRecord[]> {
    return this.client.$queryRaw<BundleRecord[]>`
      SELECT b.id, b."organizationId", b.name, b.revision, b."objectCount", b."clusterId", b.selector, b."authorId",
        b."authorName", b."createdAt", b."updatedAt", b."deletedAt", ${authorHasRights(this.now)} AS authorized,
        (SELECT c.name FROM "Cluster" c WHERE c.id = b."clusterId") AS "clusterName",
        ARRAY(SELECT c.name FROM "Cluster" c
          WHERE c."organizationId" = b."organizationId" AND ${attached} AND c."deletionRequestedAt" IS NULL) AS targets
      FROM "ManifestBundle" b WHERE b."organizationId" = ${organizationId} ORDER BY b.name COLLATE "C"`;
  }

  /** Those that belong in the cluster or still have objects in it, oldest first. */
  ofCluster(clusterId: string): Promise<ClusterBundle[]> {
    return this.client.$queryRaw<ClusterBundle[]>`
      SELECT b.*, ${authorHasRights(this.now)} AS authorized, ${attached} AS attached
      FROM "Cluster" c JOIN "ManifestBundle" b USING ("organizationId")
      WHERE c.id = ${clusterId}
        AND (${attached} OR EXISTS (SELECT FROM "AppliedObject" o WHERE o."bundleId" = b.id AND o."clusterId" = c.id))
      ORDER BY b."createdAt", b.id`;
  }

  /** The names of those that belong in the cluster, in order. */
  async namesAttachedTo(clusterId: string): Promise<string[]> {
    const rows = await this.client.$queryRaw<{ name: string }[]>`
      SELECT b.name FROM "Cluster" c JOIN "ManifestBundle" b USING ("organizationId")
      WHERE c.id = ${clusterId} AND ${attached} ORDER BY b.name COLLATE "C"`;
    return rows.map(({ name }) => name);
  }

  living(organizationId: string): Promise<LivingBundle[]> {
    const select = { id: true, name: true, sealedObjects: true };
    return this.client.manifestBundle.findMany({ where: { organizationId, deletedAt: null }, select });
  }

  /** Keeps the organisation's bundles from being removed until the transaction ends. */
  async hold(organizationId: string): Promise<void> {
    await this.client
      .$queryRaw`SELECT id FROM "ManifestBundle" WHERE "organizationId" = ${organizationId} FOR KEY SHARE`;
  }

  /** Removes the deleted bundles that have no object left in any cluster. */
  async removeEmptied(): Promise<void> {
    await this.client.$executeRaw`
      DELETE FROM "ManifestBundle" WHERE id IN (
        SELECT id FROM "ManifestBundle" b
        WHERE "deletedAt" IS NOT NULL AND NOT EXISTS (SELECT FROM "AppliedObject" o WHERE o."bundleId" = b.id)
        FOR UPDATE SKIP LOCKED)`;
  }
}
