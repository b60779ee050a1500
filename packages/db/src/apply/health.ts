import type { Health } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import type { SetReport } from "./jobs.ts";

export interface SetHealth {
  name: string;
  /** Of the set's inventory, as it was judged. */
  stamp: string;
  health: Health;
  /** What its last event said. */
  announced: { state: "healthy" | "unhealthy"; unhealthyAt: string } | null;
}

export interface HealthReport {
  occasion: string;
  /** Why nothing could be found out. The sets are then those of an earlier check. */
  problem: string | null;
  sets: SetHealth[];
}

export interface ObjectHealth extends Health {
  set: string;
  key: string;
  stamp: string;
  /** How far it has come, and since when. */
  step: string;
  since: string;
}

export interface HealthFindings {
  basis: string | null;
  report: HealthReport | null;
  /** Only those of which there is something to say. */
  objects: ObjectHealth[];
  followUntil: Date | null;
}

export interface NodeSummary {
  count: number;
  ready: number;
  /** When the oldest was made. */
  firstAt: string | null;
}

export interface HealthCheck {
  cluster: { id: string; name: string; organizationId: string };
  occasion: string;
  basis: string;
  version: number;
  sets: SetReport[];
  nodes: NodeSummary;
  last: HealthFindings;
}

/** What it takes to tell whether a cluster's report still counts. */
export interface ClusterHealth {
  id: string;
  name: string;
  serving: boolean;
  asleep: boolean;
  occasion: string;
  report: HealthReport | null;
}

// SQL over a cluster `c` and its job `j`.

// Not while it is Degraded: without its controllers, the statuses in a cluster stand still.
const serving = Prisma.sql`(c."firstReadyAt" IS NOT NULL AND c."deletionRequestedAt" IS NULL
  AND c."asleepSince" IS NULL AND c.phase IN ('Ready', 'Updating'))`;

// Changes with each outage, sleep, restore and requested check. What was found before one of them no longer counts.
const occasion = Prisma.sql`md5(concat_ws('|',
  jsonb_path_query_first(c.status, '$.conditions[*] ? (@.type == "Ready").lastTransitionTime'),
  extract(epoch FROM c."wokenAt"), c.status -> 'datastore' ->> 'prefix', j."checksDone"))`;

// All that calls for a check. Since it is derived, no change has to remember to ask for one.
const basis = Prisma.sql`md5(concat_ws('|', ${occasion},
  jsonb_path_query_array(j.sets, '$[*] ? (@.state != "applying" && @.state != "removing").stamp'),
  jsonb_path_query_array(j.sets, '$[*] ? (@.state != "applying").name'),
  EXISTS (SELECT FROM "Node" WHERE "clusterId" = c.id)))`;

const jobs = Prisma.sql`"Cluster" c JOIN "ApplyJob" j ON j."clusterId" = c.id`;

export class HealthRepository extends Repository {
  async dueIds(): Promise<string[]> {
    const rows = await this.client.$queryRaw<{ id: string }[]>`
      SELECT c.id FROM ${jobs}
      WHERE ${serving} AND (j."followUntil" > ${this.now} OR j."healthBasis" IS DISTINCT FROM ${basis})`;
    return rows.map(({ id }) => id);
  }

  /** Undefined while the cluster does not serve. */
  async toCheck(clusterId: string): Promise<HealthCheck | undefined> {
    type Row = Omit<HealthCheck, "last"> & Omit<HealthFindings, "basis"> & { lastBasis: string | null };
    const [row] = await this.client.$queryRaw<Row[]>`
      SELECT jsonb_build_object('id', c.id, 'name', c.name, 'organizationId', c."organizationId") AS cluster,
        ${occasion} AS occasion, ${basis} AS basis, j."healthVersion" AS version, j.sets,
        j."healthBasis" AS "lastBasis", j.health AS report, j."objectHealth" AS objects, j."followUntil",
        (SELECT jsonb_build_object('count', count(*), 'ready', count(*) FILTER (WHERE facts ->> 'ready' = 'true'),
          'firstAt', min(facts ->> 'createdAt')) FROM "Node" WHERE "clusterId" = c.id) AS nodes
      FROM ${jobs} WHERE c.id = ${clusterId} AND ${serving}`;
    if (row === undefined) return undefined;
    const { lastBasis, report, objects, followUntil, ...check } = row;
    return { ...check, last: { basis: lastBasis, report, objects, followUntil } };
  }

  /** False if another check has saved since this one began. */
  async save({ cluster, version }: HealthCheck, findings: HealthFindings): Promise<boolean> {
    const count = await this.client.$executeRaw`
      UPDATE "ApplyJob" SET "healthVersion" = "healthVersion" + 1, "healthBasis" = ${findings.basis},
        health = ${JSON.stringify(findings.report)}::jsonb, "objectHealth" = ${JSON.stringify(findings.objects)}::jsonb,
        "followUntil" = ${findings.followUntil}
      WHERE "clusterId" = ${cluster.id} AND "healthVersion" = ${version}`;
    return count > 0;
  }

  /** Of one cluster, or of each that the organisation has. */
  ofClusters(organizationId: string, clusterId?: string): Promise<ClusterHealth[]> {
    const one = clusterId === undefined ? Prisma.empty : Prisma.sql`AND c.id = ${clusterId}`;
    return this.where(Prisma.sql`c."organizationId" = ${organizationId} ${one}`);
  }

  ofIds(clusterIds: string[]): Promise<ClusterHealth[]> {
    return this.where(Prisma.sql`c.id = ANY(${clusterIds}::text[])`);
  }

  private where(chosen: Prisma.Sql): Promise<ClusterHealth[]> {
    return this.client.$queryRaw<ClusterHealth[]>`
      SELECT c.id, c.name, ${serving} AS serving, c."asleepSince" IS NOT NULL AS asleep, ${occasion} AS occasion,
        j.health AS report
      FROM "Cluster" c LEFT JOIN "ApplyJob" j ON j."clusterId" = c.id
      WHERE ${chosen} AND c."deletionRequestedAt" IS NULL`;
  }

  async ofObjects(clusterId: string): Promise<ObjectHealth[]> {
    const job = await this.client.applyJob.findUnique({ where: { clusterId }, select: { objectHealth: true } });
    return (job?.objectHealth ?? []) as unknown as ObjectHealth[];
  }
}
