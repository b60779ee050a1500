import { laterOf, type Meter, monthOf } from "@airfield/domain";
import { Prisma, type UsageInterval } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import { AccountRepository } from "./accounts.ts";
import { OutageRepository } from "./outages.ts";

export interface MeteredCluster {
  id: string;
  name: string;
  organizationId: string;
}

const timeMeters: Meter[] = ["controlPlane", "asleep"];

/** Writes usage intervals. Call it inside the transaction that makes the change, before its first event. */
export class MeterRepository extends Repository {
  private readonly accounts = new AccountRepository({ client: this.client, clock: this.clock });
  private readonly outages = new OutageRepository({ client: this.client, clock: this.clock });

  /** The caller holds the cluster's row. Says whether the cluster was stopped or asleep before. */
  async run(cluster: MeteredCluster, replicas: number, since?: Date): Promise<{ started: boolean }> {
    return { started: (await this.enter(cluster, "controlPlane", BigInt(replicas), since)) !== "controlPlane" };
  }

  /** The caller holds the cluster's row. Its storage goes on being metered. */
  async sleep(cluster: MeteredCluster): Promise<void> {
    await this.enter(cluster, "asleep", 1n);
  }

  /** A cluster is on at most one of the two meters of time. Says which it was on. */
  private async enter(
    cluster: MeteredCluster,
    meter: Meter,
    quantity: bigint,
    since?: Date,
  ): Promise<string | undefined> {
    const open = await this.open(cluster.id, ...timeMeters);
    if (open?.meter === meter && open.quantity === quantity) return meter;
    const { account, now: lockedAt } = await this.accounts.lock(cluster.organizationId);
    const now = laterOf(since ?? lockedAt, account.reportedUntil);
    if (open && open.meter !== meter) {
      await this.client.$executeRaw`
        UPDATE "UsageInterval" SET "endedAt" = greatest("startedAt", ${now}) WHERE id = ${open.id}`;
      await this.outages.end(cluster.organizationId, cluster.id, now);
    }
    await this.begin(cluster, meter, quantity, now);
    if (open) return open.meter;

    // The data stayed while the meter stood still, so its size is known.
    const where = { clusterId: cluster.id, meter: "storage" };
    const stored = await this.client.usageInterval.findFirst({ where, orderBy: { id: "desc" } });
    if (stored) await this.begin(cluster, "storage", stored.quantity, now);
    if (!account.unreported) {
      const openMonth = account.openMonth ?? monthOf(now).from;
      await this.accounts.update(cluster.organizationId, { unreported: true, reportedUntil: now, openMonth });
    }
    return undefined;
  }

  /** Does nothing for a cluster whose meter stopped while it was being measured. */
  async setStorage(cluster: MeteredCluster, bytes: number): Promise<void> {
    const { now } = await this.accounts.lock(cluster.organizationId);
    if (await this.open(cluster.id, ...timeMeters)) await this.begin(cluster, "storage", BigInt(bytes), now);
  }

  /** Stops one cluster's meters, or all of the organisation's. The caller holds those clusters' rows. Says when. */
  async stop(organizationId: string, clusterId?: string): Promise<Date> {
    const { now } = await this.accounts.lock(organizationId);
    await this.client.$executeRaw`
      UPDATE "UsageInterval" SET "endedAt" = greatest("startedAt", ${now})
      WHERE "organizationId" = ${organizationId} AND "endedAt" IS NULL
        ${clusterId === undefined ? Prisma.empty : Prisma.sql`AND "clusterId" = ${clusterId}`}`;
    await this.outages.end(organizationId, clusterId, now);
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

  private open(clusterId: string, ...meters: Meter[]): Promise<UsageInterval | null> {
    return this.client.usageInterval.findFirst({ where: { clusterId, meter: { in: meters }, endedAt: null } });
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
