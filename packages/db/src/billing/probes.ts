import type { OpenSpan } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import { awakePhases } from "../sleep/sleepers.ts";

/** A cluster that a round of probes has to account for. */
export interface ProbeTarget {
  id: string;
  name: string;
  organizationId: string;
  /** Its service is accounted for up to here. */
  since: Date;
  inOutage: boolean;
  /** When its control plane was metered since the last round. */
  metered: OpenSpan[];
  /** When it began to fall asleep, which another operation may have put off. */
  asleepSince: Date | null;
  /** Set while it is woken, and still metered as asleep. */
  wokenAt: Date | null;
  /** It has been Ready before and is to serve again, but its control plane is not metered yet. */
  returning: boolean;
}

type TargetRow = Omit<ProbeTarget, "metered"> & { metered: [string, string | null][] };

export const lastRound = Prisma.sql`coalesce((SELECT at FROM "ProbeRound"), 'epoch')`;
const unprobed = Prisma.sql`meter = 'controlPlane' AND ("endedAt" IS NULL OR "endedAt" > ${lastRound})`;

const fallingAsleepSince = Prisma.sql`(
  SELECT (condition ->> 'lastTransitionTime')::timestamptz FROM jsonb_array_elements(c.status -> 'conditions') condition
  WHERE condition ->> 'type' = 'Ready' AND condition ->> 'reason' = 'FallingAsleep'
)`;

export class ProbeRepository extends Repository {
  /** All of them, or the one with this id. It reads no sleeping cluster. */
  async targets(clusterId?: string): Promise<ProbeTarget[]> {
    const only = (column: Prisma.Sql): Prisma.Sql =>
      clusterId === undefined ? Prisma.empty : Prisma.sql`AND ${column} = ${clusterId}`;
    const rows = await this.client.$queryRaw<TargetRow[]>`
      WITH named (id, name, "organizationId") AS (
        SELECT "clusterId", "clusterName", "organizationId" FROM "UsageInterval"
        WHERE ${unprobed} ${only(Prisma.sql`"clusterId"`)}
        UNION SELECT "clusterId", "clusterName", "organizationId" FROM "Outage"
        WHERE "endedAt" IS NULL ${only(Prisma.sql`"clusterId"`)}
        UNION SELECT id, name, "organizationId" FROM "Cluster"
        WHERE phase IN ${awakePhases} AND "deletionRequestedAt" IS NULL AND coalesce("firstReadyAt", "wokenAt") IS NOT NULL
          ${only(Prisma.sql`id`)}
      )
      SELECT named.*, outage.open AS "inOutage",
        CASE WHEN c."asleepSince" IS NOT NULL THEN greatest(c."asleepSince", ${fallingAsleepSince}) END AS "asleepSince",
        greatest(${lastRound}, a."reportedUntil", outage.until) AS since,
        (SELECT coalesce(json_agg(json_build_array("startedAt", "endedAt") ORDER BY id), '[]')
          FROM "UsageInterval" WHERE "clusterId" = named.id AND ${unprobed}) AS metered,
        CASE WHEN wanted AND running.meter = 'asleep' THEN c."wokenAt" END AS "wokenAt",
        wanted AND c."firstReadyAt" IS NOT NULL AND running.meter IS DISTINCT FROM 'controlPlane' AS returning
      FROM named JOIN "BillingAccount" a USING ("organizationId")
      LEFT JOIN LATERAL (SELECT * FROM "Cluster" WHERE id = named.id LIMIT 1) c ON true
      LEFT JOIN LATERAL (
        SELECT meter FROM "UsageInterval" WHERE "clusterId" = named.id AND "endedAt" IS NULL AND meter <> 'storage' LIMIT 1
      ) running ON true,
      LATERAL (
        SELECT max(coalesce("endedAt", "startedAt")) AS until, count(*) > count("endedAt") AS open FROM "Outage"
        WHERE "clusterId" = named.id AND ("endedAt" IS NULL OR "endedAt" > ${lastRound})
      ) outage,
      LATERAL (
        SELECT c.id IS NOT NULL AND coalesce(c."deletionRequestedAt", c."asleepSince", a."suspendedAt") IS NULL AS wanted
      ) state`;
    return rows.map((row) => ({
      ...row,
      metered: row.metered.map(([from, to]) => ({ from: new Date(from), to: to === null ? null : new Date(to) })),
    }));
  }

  /** The one write of a round that finds nothing new, however many clusters there are. */
  async finishRound(at: Date): Promise<void> {
    await this.client.$executeRaw`
      INSERT INTO "ProbeRound" (at) VALUES (${at})
      ON CONFLICT (id) DO UPDATE SET at = excluded.at WHERE "ProbeRound".at < excluded.at`;
  }

  /** The first second of the organisation's usage that may yet turn out to be an outage. */
  async unprobedFrom(organizationId: string): Promise<Date | null> {
    const [{ from }] = await this.client.$queryRaw<[{ from: Date | null }]>`
      SELECT min(greatest("startedAt", ${lastRound})) AS "from" FROM "UsageInterval"
      WHERE "organizationId" = ${organizationId} AND ${unprobed}`;
    return from;
  }
}
