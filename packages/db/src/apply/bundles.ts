import type { BundleHold, BundleState } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import { attached, authorHold, present, withinReach } from "./conditions.ts";

export interface BundleFields {
  clusterId: string | null;
  selector: Record<string, string> | null;
  authorId: string;
  authorName: string;
  replace: string[];
  deleteClaims: boolean;
  deletedAt: Date | null;
}

export interface BundleRecord extends BundleFields, BundleState {
  organizationId: string;
  createdAt: Date;
  updatedAt: Date;
  clusterName: string | null;
  hold: BundleHold | null;
  /** The names of the clusters that it belongs in now. */
  targets: string[];
}

export interface ClusterBundle extends BundleFields, BundleState {
  hold: BundleHold | null;
  /** False when only its objects are left in the cluster. */
  attached: boolean;
}

export type Authorship = Pick<
  BundleRecord,
  "id" | "name" | "organizationId" | "authorId" | "authorName" | "deletedAt" | "hold"
> & { org: string };

export interface ReachedCluster {
  id: string;
  name: string;
  /** Null until it has run. */
  version: string | null;
  attached: boolean;
}

// Gives a bundle `b` the rest of a `BundleState`, as `r.*`.
const newestRevision = Prisma.sql`LATERAL (
  SELECT revision AS "contentRevision", "rolledBackTo", json_build_object('contentId', "contentId",
    'valuesId', "valuesId", 'chart', chart, 'namespace', namespace, 'objectCount', "objectCount") AS source
  FROM "BundleRevision" WHERE "bundleId" = b.id ORDER BY revision DESC LIMIT 1) r`;

// Of what bundle `b` puts in cluster `c`: a chart's render and values, or else its content.
const bytesInCluster = Prisma.sql`(SELECT coalesce(sum(f.bytes), 0)::int FROM "BundleFile" f WHERE f.id IN (
  r.source ->> 'valuesId',
  CASE WHEN r.source ->> 'chart' IS NULL THEN r.source ->> 'contentId'
    ELSE (SELECT l."renderId" FROM "BundleRelease" l WHERE l."bundleId" = b.id AND l."clusterId" = c.id) END))`;

export class BundleRepository extends Repository {
  async insert(bundle: BundleFields & { id: string; organizationId: string | null; name: string }): Promise<void> {
    const data = { ...bundle, selector: bundle.selector ?? Prisma.DbNull };
    await this.client.manifestBundle.create({ data, select: { id: true } });
  }

  /** Gives the new revision. */
  async update(id: string, { selector, ...change }: Partial<BundleFields>): Promise<number> {
    const { revision } = await this.client.manifestBundle.update({
      where: { id },
      data: { ...change, selector: selector === null ? Prisma.DbNull : selector, revision: { increment: 1 } },
      select: { revision: true },
    });
    return revision;
  }

  /** In order of name. An organisation has few, so they are read at once. */
  ofOrganization(organizationId: string): Promise<BundleRecord[]> {
    return this.client.$queryRaw<BundleRecord[]>`
      SELECT b.*, r.*, ${authorHold} AS hold,
        (SELECT c.name FROM "Cluster" c WHERE c.id = b."clusterId") AS "clusterName",
        ARRAY(SELECT c.name FROM "Cluster" c
          WHERE c."organizationId" = b."organizationId" AND ${attached} AND c."deletionRequestedAt" IS NULL) AS targets
      FROM "ManifestBundle" b, ${newestRevision} WHERE b."organizationId" = ${organizationId} ORDER BY b.name COLLATE "C"`;
  }

  /** In order of organisation and name. */
  authorships(organizationIds: readonly string[]): Promise<Authorship[]> {
    return this.client.$queryRaw<Authorship[]>`
      SELECT b.id, b.name, b."organizationId", o.slug AS org, b."authorId", b."authorName", b."deletedAt",
        ${authorHold} AS hold
      FROM "ManifestBundle" b JOIN "Organization" o ON o.id = b."organizationId"
      WHERE o.id = ANY(${organizationIds}) ORDER BY o.slug, b.name COLLATE "C"`;
  }

  /** The contents of the catalogue's entries, and of deleted ones that still have objects somewhere. */
  ofPlatform(): Promise<BundleState[]> {
    return this.client.$queryRaw<BundleState[]>`
      SELECT b.id, b.name, b.revision, b.replace, b."deleteClaims", b."authorId", b."authorName", r.*
      FROM "ManifestBundle" b, ${newestRevision} WHERE b."organizationId" IS NULL`;
  }

  /** Those that belong in the cluster or still have objects in it, oldest first. */
  ofCluster(clusterId: string): Promise<(ClusterBundle & { bytes: number })[]> {
    return this.client.$queryRaw`
      SELECT b.*, r.*, ${authorHold} AS hold, ${attached} AS attached, ${bytesInCluster} AS bytes
      FROM "Cluster" c JOIN "ManifestBundle" b ON ${withinReach}, ${newestRevision}
      WHERE c.id = ${clusterId}
        AND (${attached} OR ${present})
      ORDER BY b."createdAt", b.id`;
  }

  /** The names of the organisation's own that belong in the cluster, in order. */
  async namesAttachedTo(clusterId: string): Promise<string[]> {
    const rows = await this.client.$queryRaw<{ name: string }[]>`
      SELECT b.name FROM "Cluster" c JOIN "ManifestBundle" b USING ("organizationId")
      WHERE c.id = ${clusterId} AND ${attached} ORDER BY b.name COLLATE "C"`;
    return rows.map(({ name }) => name);
  }

  /** The clusters that it belongs in or still has objects in, in order of name. */
  reachOf(bundleId: string): Promise<ReachedCluster[]> {
    return this.client.$queryRaw<ReachedCluster[]>`
      SELECT c.id, c.name, c.status ->> 'version' AS version, ${attached} AS attached
      FROM "Cluster" c JOIN "ManifestBundle" b USING ("organizationId")
      WHERE b.id = ${bundleId} AND c."deletionRequestedAt" IS NULL AND (${attached} OR ${present})
      ORDER BY c.name COLLATE "C"`;
  }

  /** Keeps the organisation's bundles, and the platform's, from being removed until the transaction ends. */
  async hold(organizationId: string | null): Promise<void> {
    await this.client.$queryRaw`
      SELECT id FROM "ManifestBundle" WHERE "organizationId" = ${organizationId} OR "organizationId" IS NULL FOR KEY SHARE`;
  }

  /** Removes the deleted bundles that have no object left in any cluster. */
  async removeEmptied(): Promise<void> {
    await this.client.$executeRaw`
      DELETE FROM "ManifestBundle" WHERE id IN (
        SELECT id FROM "ManifestBundle" b
        WHERE "deletedAt" IS NOT NULL AND NOT EXISTS (SELECT FROM "AppliedObject" o WHERE o."bundleId" = b.id)
          AND NOT EXISTS (SELECT FROM "BundleRelease" r WHERE r."bundleId" = b.id)
        FOR UPDATE SKIP LOCKED)`;
  }
}
