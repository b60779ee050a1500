import { poolOrganizationId } from "@airfield/domain";
import { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface BootRequest {
  clusterId: string;
  regionId: string;
  organizationId: string;
  memoryMib: number;
}

export interface BootStanding {
  granted: boolean;
  /** The memory of the starts that got their slots earlier, which they may not have taken yet. */
  promisedMib: number;
}

/** A start that hangs, or whose cluster nobody reconciles, gives up its slot after this long. */
const slotSeconds = 60;
const lapsed = (now: Prisma.Sql): Prisma.Sql => Prisma.sql`${now} - make_interval(secs => ${slotSeconds}::float8)`;

/**
 * The queue of starts in each region, shared by all workers. Organisations take turns: a newcomer joins the turn that
 * is being served, and each further ticket of one organisation the turn after its last.
 */
export class BootRepository extends Repository {
  /** Makes changes to a region's queue take turns. Take it after the cluster's lock. */
  async lock(regionId: string): Promise<void> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield boots'), hashtext(${regionId}))`;
  }

  /** Keeps the place of a cluster that has one. */
  async enqueue({ clusterId, regionId, organizationId, memoryMib }: BootRequest): Promise<void> {
    await this.client.$executeRaw`
      INSERT INTO "BootTicket" ("clusterId", "regionId", "organizationId", "memoryMib", "queuedAt", turn)
      SELECT ${clusterId}, ${regionId}, ${organizationId}, ${memoryMib}, ${this.instant}, greatest(
        coalesce(min(turn) FILTER (WHERE "grantedAt" IS NULL), max(turn), 0),
        max(turn) FILTER (WHERE "organizationId" = ${organizationId}) + 1)
      FROM "BootTicket" WHERE "regionId" = ${regionId} AND "organizationId" <> ${poolOrganizationId}
      ON CONFLICT ("clusterId") DO NOTHING`;
  }

  /** Drops the tickets of deleted clusters, and slots that were held too long. */
  async dropLapsed(regionId: string): Promise<void> {
    await this.client.$executeRaw`
      DELETE FROM "BootTicket" t USING "Cluster" c
      WHERE t."regionId" = ${regionId} AND c.id = t."clusterId"
        AND (t."grantedAt" < ${lapsed(this.now)} OR c."deletionRequestedAt" IS NOT NULL)`;
  }

  /** Hands out the free slots, to warm control planes last. Returns the clusters that got one. */
  async grant(regionId: string, slots: number): Promise<string[]> {
    const rows = await this.client.$queryRaw<{ clusterId: string }[]>`
      UPDATE "BootTicket" SET "grantedAt" = ${this.instant} WHERE "clusterId" IN (
        SELECT "clusterId" FROM "BootTicket" WHERE "regionId" = ${regionId} AND "grantedAt" IS NULL
        ORDER BY "organizationId" = ${poolOrganizationId}, turn, "queuedAt"
        LIMIT greatest(0, ${slots}::int - (
          SELECT count(*) FROM "BootTicket" WHERE "regionId" = ${regionId} AND "grantedAt" IS NOT NULL))
      ) RETURNING "clusterId"`;
    return rows.map(({ clusterId }) => clusterId);
  }

  /** Undefined without a ticket, or with a slot that has lapsed. */
  async standing(clusterId: string): Promise<BootStanding | undefined> {
    const [row] = await this.client.$queryRaw<BootStanding[]>`
      SELECT own."grantedAt" IS NOT NULL AS granted, (
        SELECT coalesce(sum("memoryMib"), 0)::int FROM "BootTicket" other
        WHERE other."regionId" = own."regionId"
          AND (other."grantedAt", other."queuedAt") < (own."grantedAt", own."queuedAt")) AS "promisedMib"
      FROM "BootTicket" own
      WHERE own."clusterId" = ${clusterId} AND (own."grantedAt" IS NULL OR own."grantedAt" >= ${lapsed(this.now)})`;
    return row;
  }

  async has(clusterId: string): Promise<boolean> {
    return (await this.client.bootTicket.count({ where: { clusterId } })) > 0;
  }

  async remove(clusterId: string): Promise<void> {
    await this.client.bootTicket.deleteMany({ where: { clusterId } });
  }

  /** The regions in which something boots or waits to. */
  async busyRegions(): Promise<string[]> {
    const rows = await this.client.$queryRaw<{ regionId: string }[]>`SELECT DISTINCT "regionId" FROM "BootTicket"`;
    return rows.map(({ regionId }) => regionId);
  }
}
