import type { Amounts, ClusterAmounts, PlanPrices, Pricing, TimeSpan } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface StatementRecord extends Pricing {
  closedAt: Date;
}

interface Sums {
  controlPlane: string;
  asleep: string;
  storage: string;
  outage: string;
}

const sums = Prisma.sql`
  coalesce(sum(amount) FILTER (WHERE meter = 'controlPlane'), 0)::text AS "controlPlane",
  coalesce(sum(amount) FILTER (WHERE meter = 'asleep'), 0)::text AS asleep,
  coalesce(sum(amount) FILTER (WHERE meter = 'storage'), 0)::text AS storage,
  coalesce(sum(lost) FILTER (WHERE meter <> 'storage'), 0)::text AS outage`;

/** The part of each interval that lies in the span and in no outage, times its quantity. `least` passes over an open end. */
function overlaps(organizationId: string, from: Prisma.Sql, to: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    SELECT "clusterId", "clusterName", meter, lost,
      quantity::numeric * (extract(epoch FROM part.ends - part.starts)::bigint - lost) AS amount
    FROM "UsageInterval" i,
      LATERAL (SELECT greatest("startedAt", ${from}) AS starts, least("endedAt", ${to}) AS ends) part,
      LATERAL (
        SELECT coalesce(sum(extract(epoch FROM least(o."endedAt", ends) - greatest(o."startedAt", starts))), 0)::bigint AS lost
        FROM "Outage" o
        WHERE o."clusterId" = i."clusterId" AND o."startedAt" < ends AND (o."endedAt" IS NULL OR o."endedAt" > starts)
      ) outages
    WHERE "organizationId" = ${organizationId} AND ${from} < ${to}
      AND "startedAt" < ${to} AND ("endedAt" IS NULL OR "endedAt" > ${from})`;
}

function moment(time: Date): Prisma.Sql {
  return Prisma.sql`${time}::timestamptz`;
}

function toAmounts({ controlPlane, asleep, storage, outage }: Sums): Amounts {
  return {
    controlPlaneSeconds: Number(controlPlane),
    asleepSeconds: Number(asleep),
    storageByteSeconds: BigInt(storage),
    outageSeconds: Number(outage),
  };
}

export class UsageRepository extends Repository {
  async byCluster(organizationId: string, { from, to }: TimeSpan): Promise<ClusterAmounts[]> {
    const rows = await this.client.$queryRaw<(Sums & { clusterId: string; clusterName: string })[]>`
      SELECT "clusterId", "clusterName", ${sums} FROM (${overlaps(organizationId, moment(from), moment(to))}) parts
      GROUP BY "clusterId", "clusterName" ORDER BY "clusterName", "clusterId"`;
    return rows.map((row) => ({ clusterId: row.clusterId, clusterName: row.clusterName, ...toAmounts(row) }));
  }

  /** Every day of the month, counting usage up to `until`. */
  async byDay(organizationId: string, month: TimeSpan, until: Date): Promise<(Amounts & { date: string })[]> {
    const dayEnd = Prisma.sql`least(day + interval '24 hours', ${moment(until)})`;
    const rows = await this.client.$queryRaw<(Sums & { day: Date })[]>`
      SELECT day, ${sums}
      FROM generate_series(${moment(month.from)}, ${moment(month.to)} - interval '24 hours', interval '24 hours') day
      LEFT JOIN LATERAL (${overlaps(organizationId, Prisma.sql`day`, dayEnd)}) parts ON true
      GROUP BY day ORDER BY day`;
    return rows.map((row) => ({ date: row.day.toISOString().slice(0, 10), ...toAmounts(row) }));
  }

  /** The first moment from `time` on at which a meter runs, or null if none ever does. */
  async nextUse(organizationId: string, time: Date): Promise<Date | null> {
    const [{ next }] = await this.client.$queryRaw<[{ next: Date | null }]>`
      SELECT min(greatest("startedAt", ${time})) AS next FROM "UsageInterval"
      WHERE "organizationId" = ${organizationId} AND ("endedAt" IS NULL OR "endedAt" > ${time})`;
    return next;
  }

  async statement(organizationId: string, period: string): Promise<StatementRecord | undefined> {
    const row = await this.client.statement.findUnique({
      where: { organizationId_period: { organizationId, period } },
    });
    return row ? { plan: row.planName, prices: row.prices as PlanPrices | null, closedAt: row.closedAt } : undefined;
  }

  async close(organizationId: string, period: string, { plan, prices }: Pricing, closedAt: Date): Promise<void> {
    await this.client.statement.create({
      data: { organizationId, period, planName: plan, prices: prices ?? undefined, closedAt },
    });
  }
}
