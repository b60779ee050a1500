import { type StorageVerdict, unrestricted } from "@airfield/domain";
import type { MeteredCluster } from "../billing/meters.ts";
import type { ClusterStorage } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import { awakePhases } from "../sleep/sleepers.ts";

export interface StorageRecord extends StorageVerdict {
  prefix: string;
  bytes: number;
  historyBytes: number;
  measuredAt: Date;
}

export interface GuardedCluster extends MeteredCluster {
  /** Of its active placement. */
  prefix: string;
  planBytes: number | null;
  stored: StorageRecord;
}

const unmeasured: StorageRecord = { ...unrestricted, prefix: "", bytes: 0, historyBytes: 0, measuredAt: new Date(0) };

function toRecord(row: ClusterStorage | null | undefined): StorageRecord {
  if (!row) return unmeasured;
  const { prefix, state, cause, refusedSince, pauses, pausedUntil, measuredAt } = row;
  return {
    ...({ state, cause } as Pick<StorageVerdict, "state" | "cause">),
    prefix,
    refusedSince,
    pauses,
    pausedUntil,
    measuredAt,
    bytes: Number(row.bytes),
    historyBytes: Number(row.historyBytes),
    refusedAtBytes: row.refusedAtBytes === null ? null : Number(row.refusedAtBytes),
    pauseAtBytes: row.pauseAtBytes === null ? null : Number(row.pauseAtBytes),
  };
}

export class StorageRepository extends Repository {
  async get(clusterId: string): Promise<StorageRecord> {
    return toRecord(await this.client.clusterStorage.findUnique({ where: { clusterId } }));
  }

  /** The caller holds the cluster's lock. */
  async save({ id: clusterId, organizationId }: MeteredCluster, record: StorageRecord): Promise<void> {
    await this.client.clusterStorage.upsert({
      where: { clusterId },
      create: { ...record, clusterId, organizationId },
      update: record,
    });
  }

  /** By organisation. A cluster's room is freed at its deletion request. */
  async totals(organizationIds: string[]): Promise<Map<string, number>> {
    const rows = await this.client.clusterStorage.groupBy({
      by: ["organizationId"],
      where: { organizationId: { in: organizationIds }, cluster: { deletionRequestedAt: null } },
      _sum: { bytes: true },
    });
    return new Map(rows.map(({ organizationId, _sum }) => [organizationId, Number(_sum.bytes)]));
  }

  /** The store's clusters that can write, or of those the ones with the given prefixes. */
  async guarded(datastoreId: string, prefixes: string[] | null = null): Promise<GuardedCluster[]> {
    const clusters = await this.client.$queryRaw<Omit<GuardedCluster, "stored">[]>`
      SELECT c.id, c.name, c."organizationId", p.prefix, (plan.limits->>'storageBytes')::float8 AS "planBytes"
      FROM "Placement" p
      JOIN "Cluster" c ON c.id = p."clusterId"
      JOIN "BillingAccount" account ON account."organizationId" = c."organizationId"
      LEFT JOIN "Plan" plan ON plan.id = account."planId"
      WHERE p."datastoreId" = ${datastoreId} AND p.active AND (${prefixes === null} OR p.prefix = ANY(${prefixes ?? []}))
        AND p."provisionedAt" IS NOT NULL AND c."deletionRequestedAt" IS NULL AND c.phase IN ${awakePhases}`;
    if (clusters.length === 0) return [];
    const rows = await this.client.clusterStorage.findMany({
      where: { clusterId: { in: clusters.map(({ id }) => id) } },
    });
    const byCluster = new Map(rows.map((row) => [row.clusterId, row]));
    return clusters.map((cluster) => ({ ...cluster, stored: toRecord(byCluster.get(cluster.id)) }));
  }
}
