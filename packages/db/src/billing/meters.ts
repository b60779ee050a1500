import { type Meter, monthOf } from "@airfield/domain";
import type { UsageInterval } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import { AccountRepository } from "./accounts.ts";

export interface MeteredCluster {
  id: string;
  name: string;
  organizationId: string;
}

/** Writes usage intervals. Call it inside the transaction that makes the change, before its first event. */
export class MeterRepository extends Repository {
  private readonly accounts = new AccountRepository(this.client);

  /** The caller holds the cluster's row. Says whether the meter stood still before. */
  async run(cluster: MeteredCluster, replicas: number): Promise<{ started: boolean }> {
    const open = await this.open(cluster.id, "controlPlane");
    if (open?.quantity === BigInt(replicas)) return { started: false };
    const { account, now } = await this.accounts.lock(cluster.organizationId);
    await this.begin(cluster, "controlPlane", BigInt(replicas), now);
    if (open) return { started: false };

    // The data stayed while the meter stood still, so its size is known.
    const where = { clusterId: cluster.id, meter: "storage" };
    const stored = await this.client.usageInterval.findFirst({ where, orderBy: { id: "desc" } });
    if (stored) await this.begin(cluster, "storage", stored.quantity, now);
    if (!account.unreported) {
      const openMonth = account.openMonth ?? monthOf(now).from;
      await this.accounts.update(cluster.organizationId, { unreported: true, reportedUntil: now, openMonth });
    }
    return { started: true };
  }

  /** Does nothing for a cluster whose meter stopped while it was being measured. */
  async setStorage(cluster: MeteredCluster, bytes: number): Promise<void> {
    const { now } = await this.accounts.lock(cluster.organizationId);
    if (await this.open(cluster.id, "controlPlane")) await this.begin(cluster, "storage", BigInt(bytes), now);
  }

  /** Stops one cluster's meters, or all of the organisation's. The caller holds those clusters' rows. Says when. */
  async stop(organizationId: string, clusterId?: string): Promise<Date> {
    const { now } = await this.accounts.lock(organizationId);
    await this.client.$executeRaw`
      UPDATE "UsageInterval" SET "endedAt" = greatest("startedAt", ${now})
      WHERE "organizationId" = ${organizationId} AND "endedAt" IS NULL
        AND "clusterId" = coalesce(${clusterId ?? null}, "clusterId")`;
    return now;
  }

  running(): Promise<MeteredCluster[]> {
    return this.client.$queryRaw<MeteredCluster[]>`
      SELECT "clusterId" AS id, "clusterName" AS name, "organizationId" FROM "UsageInterval"
      WHERE "endedAt" IS NULL AND meter = 'controlPlane'`;
  }

  async storedBytes(clusterId: string): Promise<number> {
    return Number((await this.open(clusterId, "storage"))?.quantity ?? 0);
  }

  private open(clusterId: string, meter: Meter): Promise<UsageInterval | null> {
    return this.client.usageInterval.findFirst({ where: { clusterId, meter, endedAt: null } });
  }

  /** The new interval starts where the last one ends, even if the clock was set back. */
  private async begin(cluster: MeteredCluster, meter: Meter, quantity: bigint, now: Date): Promise<void> {
    await this.client.$executeRaw`
      WITH ended AS (
        UPDATE "UsageInterval" SET "endedAt" = greatest("startedAt", ${now})
        WHERE "clusterId" = ${cluster.id} AND meter = ${meter} AND "endedAt" IS NULL RETURNING "endedAt"
      )
      INSERT INTO "UsageInterval" ("organizationId", "clusterId", "clusterName", meter, quantity, "startedAt")
      SELECT ${cluster.organizationId}, ${cluster.id}, ${cluster.name}, ${meter}, ${quantity}, greatest(
        ${now}, (SELECT max("endedAt") FROM ended),
        (SELECT max("endedAt") FROM "UsageInterval" WHERE "clusterId" = ${cluster.id} AND meter = ${meter})
      )`;
  }
}
