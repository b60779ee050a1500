import { type JsonObject, newId, type PlatformEvent, poolOrganizationId } from "@airfield/domain";
import type { Event } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface EventQuery {
  organizationId: string;
  clusterId?: string;
  type?: string;
  order: "asc" | "desc";
  /** Only events past this sequence, in the direction of `order`. */
  past?: number;
  limit: number;
}

function toEvent({ id, type, sequence, createdAt, data }: Event): PlatformEvent {
  return { id, type, sequence, timestamp: createdAt.toISOString(), data: data as PlatformEvent["data"] };
}

export class EventRepository extends Repository {
  /** Locks the organisation's counter until the transaction ends, so take every other lock first. */
  async append(organizationId: string, type: string, message: string, data: JsonObject = {}): Promise<void> {
    // A cluster's history begins when it is claimed.
    if (organizationId === poolOrganizationId) return;
    const clusterId = typeof data.clusterId === "string" ? data.clusterId : null;
    await this.client.$executeRaw`
      WITH counter AS (
        INSERT INTO "EventCounter" VALUES (${organizationId}, 1)
        ON CONFLICT ("organizationId") DO UPDATE SET last = "EventCounter".last + 1
        RETURNING last
      )
      INSERT INTO "Event" (id, "organizationId", sequence, type, "clusterId", data, "createdAt")
      SELECT ${newId("e")}, ${organizationId}, last, ${type}, ${clusterId},
        ${JSON.stringify({ ...data, organizationId, message })}::jsonb, clock_timestamp()
      FROM counter`;
  }

  appendForCluster(
    cluster: { id: string; name: string; organizationId: string },
    type: string,
    message: string,
    data: JsonObject = {},
  ): Promise<void> {
    return this.append(cluster.organizationId, type, message, {
      ...data,
      clusterId: cluster.id,
      clusterName: cluster.name,
    });
  }

  async list({ order, past, limit, ...filter }: EventQuery): Promise<PlatformEvent[]> {
    const rows = await this.client.event.findMany({
      where: { ...filter, sequence: order === "asc" ? { gt: past } : { lt: past } },
      orderBy: { sequence: order },
      take: limit,
    });
    return rows.map(toEvent);
  }

  async lastSequence(organizationId: string): Promise<number> {
    return (await this.client.eventCounter.findUnique({ where: { organizationId } }))?.last ?? 0;
  }
}
