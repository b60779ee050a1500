import type { Amounts, ClusterAmounts, PlanPrices, PlanView, TimeSpan } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface StatementRecord {
  planName: string | null;
  prices: PlanPrices | null;
  closedAt: Date;
}

interface Sums {
  controlPlane: string;
  asleep: string;
  storage: string;
}

const sums = Prisma.sql`
  coalesce(sum(amount) FILTER (WHERE meter = 'controlPlane'), 0)::text AS "controlPlane",
  coalesce(sum(amount) FILTER (WHERE meter = 'asleep'), 0)::text AS asleep,
  coalesce(sum(amount) FILTER (WHERE meter = 'storage'), 0)::text AS storage`;

/** The part of each interval that lies in the span, times its quantity. `least` passes over an open end. */
function overlaps(organizationId: string, from: Prisma.Sql, to: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    SELECT "clusterId", "clusterName", meter,
      quantity::numeric * extract(epoch FROM least("endedAt", ${to}) - greatest("startedAt", ${from}))::bigint AS amount
    FROM "UsageInterval"
    WHERE "organizationId" = ${organizationId} AND ${from} < ${to}
      AND "startedAt" < ${to} AND ("endedAt" IS NULL OR "endedAt" > ${from})`;
}

function moment(time: Date): Prisma.Sql {
  return Prisma.sql`${time}::timestamptz`;
}

function toAmounts({ controlPlane, asleep, storage }: Sums): Amounts {
  return {
    controlPlaneSeconds: Number(controlPlane),
    asleepSeconds: Number(asleep),
    storageByteSeconds: BigInt(storage),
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
    return row ? { ...row, prices: row.prices as PlanPrices | null } : undefined;
  }

  async close(organizationId: string, period: string, plan: PlanView | null, closedAt: Date): Promise<void> {
    await this.client.statement.create({
      data: { organizationId, period, planName: plan?.name, prices: plan?.prices, closedAt },
    });
  }
}
