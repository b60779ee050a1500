import { formatDuration, type OpenSpan, type OutageReason, outageCauses, type TimeSpan } from "@airfield/domain";
import { type Outage, Prisma } from "../generated/client.ts";
import { EventRepository } from "../history/events.ts";
import { Repository } from "../repository.ts";
import { AccountRepository } from "./accounts.ts";
import { lastRound, ProbeRepository } from "./probes.ts";

export type OutageRecord = OpenSpan & { clusterId: string; clusterName: string; reason: OutageReason };

type NamedCluster = { id: string; name: string; organizationId: string };

/** Whoever writes here holds the account, and an outage's events follow in the same transaction. */
export class OutageRepository extends Repository {
  private readonly connection = { client: this.client, clock: this.clock };
  private readonly events = new EventRepository(this.connection);

  /** A cluster that is being deleted has no more events but those of its teardown, so it is not `announced`. */
  async record(
    cluster: NamedCluster,
    { from, to, reason }: OpenSpan & { reason: OutageReason },
    announced = true,
  ): Promise<void> {
    const { id: clusterId, name: clusterName, organizationId } = cluster;
    const row = await this.client.outage.create({
      data: { organizationId, clusterId, clusterName, reason, startedAt: from, endedAt: to },
    });
    if (!announced) return;
    const message = `${outageCauses[reason]} Nothing is billed from ${from.toISOString()} until it serves again.`;
    await this.events.appendForCluster(cluster, "cluster.outage_started", message, {
      from: from.toISOString(),
      reason,
    });
    await this.announceEnd(row);
  }

  /** Ends the outage of one cluster, or of each that the organisation has. */
  async end(organizationId: string, clusterId: string | undefined, at: Date): Promise<void> {
    const ended = await this.client.$queryRaw<Outage[]>`
      UPDATE "Outage" SET "endedAt" = greatest("startedAt", ${at})
      WHERE "organizationId" = ${organizationId} AND "endedAt" IS NULL
        ${clusterId === undefined ? Prisma.empty : Prisma.sql`AND "clusterId" = ${clusterId}`}
      RETURNING *`;
    for (const row of ended) await this.announceEnd(row);
  }

  /** The latest that reach into the span, oldest first. */
  async list(organizationId: string, { from, to }: TimeSpan, limit: number): Promise<OutageRecord[]> {
    const rows = await this.client.$queryRaw<OutageRecord[]>`
      SELECT "clusterId", "clusterName", reason, greatest("startedAt", ${from}) AS "from",
        CASE WHEN "endedAt" IS NOT NULL THEN least("endedAt", ${to}) END AS "to"
      FROM "Outage"
      WHERE "organizationId" = ${organizationId} AND "startedAt" < ${to} AND ${from}::timestamptz < ${to}
        AND ("endedAt" IS NULL OR "endedAt" > greatest("startedAt", ${from}))
      ORDER BY "startedAt" DESC, id DESC LIMIT ${limit}`;
    return rows.reverse();
  }

  /**
   * For a database that was restored, before any worker runs: the time since it was copied is billed to nobody, awake
   * or asleep. The platform that it was copied from may have billed that time already.
   */
  async excuseAll(copiedAt: Date): Promise<void> {
    const now = await new AccountRepository(this.connection).meteringTime();
    const reason: OutageReason = "PlatformRestored";
    const copied = Prisma.sql`date_trunc('second', ${copiedAt}::timestamptz)`;
    await this.client.$executeRaw`
      INSERT INTO "Outage" ("organizationId", "clusterId", "clusterName", reason, "startedAt", "endedAt")
      SELECT "organizationId", "clusterId", "clusterName", ${reason}, start, ${now}
      FROM "UsageInterval" i JOIN "BillingAccount" USING ("organizationId"), LATERAL (
        SELECT greatest(
          least(${copied}, CASE WHEN meter = 'controlPlane' THEN ${lastRound} END), i."startedAt", "reportedUntil",
          (SELECT max("endedAt") FROM "Outage" WHERE "clusterId" = i."clusterId")
        ) AS start
      ) since
      WHERE i."endedAt" IS NULL AND meter <> 'storage' AND start < ${now}
        AND NOT EXISTS (SELECT FROM "Outage" WHERE "clusterId" = i."clusterId" AND "endedAt" IS NULL)`;
    // An outage that was going on is left to the next round, which now cannot end it any earlier than this.
    await new ProbeRepository(this.connection).finishRound(now);
  }

  private async announceEnd(row: Outage): Promise<void> {
    const { clusterId: id, clusterName: name, organizationId, startedAt, endedAt, reason } = row;
    if (endedAt === null) return;
    const length = formatDuration((endedAt.getTime() - startedAt.getTime()) / 1000);
    const data = { from: startedAt.toISOString(), to: endedAt.toISOString(), reason };
    const message = `The outage is over after ${length}, which is not billed.`;
    await this.events.appendForCluster({ id, name, organizationId }, "cluster.outage_ended", message, data);
  }
}
