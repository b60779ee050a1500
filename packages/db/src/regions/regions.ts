import {
  type KubernetesSettings,
  localRegionId,
  newId,
  poolOrganizationId,
  type RegionAccess,
  type RegionHealth,
  type RegionState,
  uncheckedRegion,
} from "@airfield/domain";
import { asJson } from "../client.ts";
import type { Region } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface RegionRecord {
  id: string;
  name: string;
  description: string;
  state: RegionState;
  access: RegionAccess;
  sealedKubeconfig: string | null;
  /** Null for the embedded runtime. */
  options: KubernetesSettings | null;
  revision: number;
  maxClusters: number | null;
  health: RegionHealth;
  createdAt: Date;
}

export interface CountedRegion extends RegionRecord {
  clusters: number;
  /** Warm control planes, which take no place from a cluster. */
  pooled: number;
  /** Open ones. */
  orphans: number;
}

export type RegionChange = Partial<
  Pick<RegionRecord, "description" | "maxClusters" | "access" | "sealedKubeconfig" | "options" | "health">
>;

export type NewRegion = Omit<RegionRecord, "state" | "revision" | "createdAt">;

export function toRegion({ heldName: _, ...row }: Region): RegionRecord {
  return row as RegionRecord;
}

const notRemoved = { state: { not: "removed" } };

export class RegionRepository extends Repository {
  /** Says false when the id exists, or a region in service has the name. */
  async insert({ options, ...region }: NewRegion): Promise<boolean> {
    const data = { ...region, options: options ? asJson(options) : undefined, heldName: region.name };
    return (await this.client.region.createMany({ data, skipDuplicates: true })).count === 1;
  }

  /** Safe to repeat. If the operator removed it, it stays removed. */
  async registerLocal(): Promise<void> {
    await this.insert({
      id: localRegionId,
      name: localRegionId,
      description: "The machine that Airfield runs on",
      access: "embedded",
      sealedKubeconfig: null,
      options: null,
      maxClusters: null,
      health: uncheckedRegion(this.clock.now()),
    });
  }

  /** Says false when this installation never had it. */
  async restoreLocal(details: Pick<RegionChange, "description" | "maxClusters">): Promise<boolean> {
    const data = { ...details, state: "active", heldName: localRegionId, health: uncheckedRegion(this.clock.now()) };
    return (await this.client.region.updateMany({ where: { id: localRegionId, state: "removed" }, data })).count === 1;
  }

  async find(id: string): Promise<RegionRecord | undefined> {
    const row = await this.client.region.findFirst({ where: { id, ...notRemoved } });
    return row ? toRegion(row) : undefined;
  }

  async ofCluster(clusterId: string): Promise<RegionRecord | undefined> {
    const row = await this.client.region.findFirst({ where: { clusters: { some: { id: clusterId } } } });
    return row ? toRegion(row) : undefined;
  }

  async all(): Promise<RegionRecord[]> {
    return (await this.client.region.findMany({ where: notRemoved })).map(toRegion);
  }

  /** By name. Of two with one name, the one in service comes first. */
  async list(): Promise<CountedRegion[]> {
    const rows = await this.client.region.findMany({
      where: notRemoved,
      orderBy: [{ name: "asc" }, { heldName: { sort: "asc", nulls: "last" } }, { createdAt: "desc" }],
      include: { _count: { select: { clusters: true, orphans: { where: { state: "open" } } } } },
    });
    const where = { organizationId: poolOrganizationId };
    const warm = await this.client.cluster.findMany({ where, select: { regionId: true } });
    return rows.map(({ _count: { clusters, orphans }, ...row }) => {
      const pooled = warm.filter(({ regionId }) => regionId === row.id).length;
      return { ...toRegion(row), clusters: Math.max(0, clusters - pooled), pooled, orphans };
    });
  }

  /** How many clusters of the region have a pod that fits on no node. */
  countUnschedulable(regionId: string): Promise<number> {
    const status = { path: ["conditions"], array_contains: [{ reason: "Unschedulable" }] };
    const phase = { in: ["Provisioning", "Updating", "Degraded"] };
    return this.client.cluster.count({ where: { regionId, phase, status } });
  }

  /** Makes placing clusters and changing regions take turns. Take it before the first event. */
  async lockAll(): Promise<void> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield regions'))`;
  }

  async update(id: string, { options, ...change }: RegionChange): Promise<void> {
    const revision = options || change.access ? { increment: 1 } : undefined;
    const data = { ...change, options: options ? asJson(options) : undefined, revision };
    await this.client.region.updateMany({ where: { id }, data });
  }

  /** Says false when another check, new credentials or new settings came first, which makes this one stale. */
  async saveHealth(seen: RegionRecord, health: RegionHealth): Promise<boolean> {
    const where = { id: seen.id, revision: seen.revision, health: { equals: seen.health } };
    return (await this.client.region.updateMany({ where, data: { health } })).count === 1;
  }

  async setState({ id, name }: RegionRecord, state: RegionState): Promise<void> {
    const heldName = state === "active" || state === "cordoned" ? name : null;
    const sealedKubeconfig = state === "removed" ? null : undefined;
    await this.client.region.updateMany({ where: { id }, data: { state, heldName, sealedKubeconfig } });
  }

  /** A sleeping one only if it was held up. Returns them by the queue that they belong in. */
  async requeueClusters(regionId: string): Promise<{ provision: string[]; teardown: string[] }> {
    // Locked in order of id, like the clusters of an organisation that is being deleted.
    const rows = await this.client.$queryRaw<{ id: string; deleting: boolean }[]>`
      UPDATE "Cluster" SET "nextReconcileAt" = ${this.clock.now()}, "wakeCount" = "wakeCount" + 1
      WHERE id IN (
        SELECT id FROM "Cluster" WHERE "regionId" = ${regionId} AND (phase <> 'Sleeping' OR attempts > 0)
        ORDER BY id FOR NO KEY UPDATE
      ) RETURNING id, "deletionRequestedAt" IS NOT NULL AS deleting`;
    const idsOf = (deleting: boolean): string[] => rows.filter((row) => row.deleting === deleting).map(({ id }) => id);
    return { provision: idsOf(false), teardown: idsOf(true) };
  }

  /** The names of the other regions whose clusters have data on the store. */
  async othersUsing(datastoreId: string, regionId: string): Promise<string[]> {
    const where = {
      id: { not: regionId },
      clusters: { some: { placements: { some: { datastoreId, active: true } } } },
    };
    return (await this.client.region.findMany({ where, select: { name: true } })).map(({ name }) => name);
  }

  async addCandidate(regionId: string, sealedKubeconfig: string): Promise<string> {
    const id = newId("u");
    await this.client.regionCandidate.createMany({ data: { id, regionId, sealedKubeconfig } });
    return id;
  }

  async candidateKubeconfig(id: string): Promise<string | undefined> {
    return (await this.client.regionCandidate.findUnique({ where: { id } }))?.sealedKubeconfig;
  }

  /** By time, it takes those of a web process that died while it waited. */
  async removeCandidates(where: { id: string } | { createdAt: { lt: Date } }): Promise<void> {
    await this.client.regionCandidate.deleteMany({ where });
  }
}
