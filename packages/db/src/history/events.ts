import { type EventType, type JsonObject, newId, type PlatformEvent, poolOrganizationId } from "@airfield/domain";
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

type NamedCluster = { id: string; name: string; organizationId: string };

function toEvent({ id, type, sequence, createdAt, data }: Event): PlatformEvent {
  return { id, type, sequence, timestamp: createdAt.toISOString(), data: data as PlatformEvent["data"] };
}

export class EventRepository extends Repository {
  /** Locks the organisation's counter until the transaction ends, so take every other lock first. */
  append(organizationId: string, type: EventType, message: string, data: JsonObject = {}): Promise<void> {
    return this.appendAll(organizationId, type, message, [data]);
  }

  appendForCluster(cluster: NamedCluster, type: EventType, message: string, data: JsonObject = {}): Promise<void> {
    return this.appendForClusters(cluster.organizationId, [cluster], type, message, data);
  }

  appendForClusters(
    organizationId: string,
    clusters: readonly { id: string; name: string }[],
    type: EventType,
    message: string,
    data: JsonObject = {},
  ): Promise<void> {
    const bodies = clusters.map(({ id, name }) => ({ ...data, clusterId: id, clusterName: name }));
    return this.appendAll(organizationId, type, message, bodies);
  }

  /** One event for each of any number of organisations, in one statement. */
  async appendForOrganizations(
    type: EventType,
    bodies: readonly (JsonObject & { organizationId: string; message: string })[],
  ): Promise<void> {
    const rows = bodies.map((data) => ({ id: newId("e"), organizationId: data.organizationId, data }));
    await this.client.$executeRaw`
      WITH given AS (
        SELECT * FROM jsonb_to_recordset(${JSON.stringify(rows)}::jsonb) AS (id text, "organizationId" text, data jsonb)
      ), counter AS (
        INSERT INTO "EventCounter" SELECT "organizationId", 1 FROM given ORDER BY 1
        ON CONFLICT ("organizationId") DO UPDATE SET last = "EventCounter".last + 1 RETURNING *
      )
      INSERT INTO "Event" (id, "organizationId", sequence, type, data, "createdAt")
      SELECT id, "organizationId", last, ${type}, data, ${this.instant} FROM given JOIN counter USING ("organizationId")`;
  }

  private async appendAll(
    organizationId: string,
    type: EventType,
    message: string,
    bodies: JsonObject[],
  ): Promise<void> {
    // A cluster's history begins when it is claimed.
    if (organizationId === poolOrganizationId || bodies.length === 0) return;
    const rows = bodies.map((data) => ({ id: newId("e"), data: { ...data, organizationId, message } }));
    await this.client.$executeRaw`
      WITH counter AS (
        INSERT INTO "EventCounter" VALUES (${organizationId}, ${rows.length})
        ON CONFLICT ("organizationId") DO UPDATE SET last = "EventCounter".last + excluded.last
        RETURNING last - ${rows.length} AS before
      )
      INSERT INTO "Event" (id, "organizationId", sequence, type, "clusterId", data, "createdAt")
      SELECT one ->> 'id', ${organizationId}, before + place, ${type}, one #>> '{data,clusterId}', one -> 'data', ${this.instant}
      FROM counter, jsonb_array_elements(${JSON.stringify(rows)}::jsonb) WITH ORDINALITY given(one, place) ORDER BY place`;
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
