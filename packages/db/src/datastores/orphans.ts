import { newId, type OrphanKind, type OrphanState } from "@airfield/domain";
import type { Prisma } from "../generated/client.ts";
import { type RegionRecord, toRegion } from "../regions/regions.ts";
import { Repository } from "../repository.ts";
import { type DatastoreRecord, toDatastore } from "./datastores.ts";

export interface OrphanRecord {
  id: string;
  kind: OrphanKind;
  name: string;
  state: OrphanState;
  datastore: DatastoreRecord | null;
  region: RegionRecord | null;
  clusterId: string | null;
  clusterName: string | null;
  organizationName: string | null;
  port: number | null;
  sealedKey: string | null;
  reason: string;
  createdBy: string;
  createdAt: Date;
  attempts: number;
  lastFailure: string | null;
  nextAttemptAt: Date | null;
  closedAt: Date | null;
  closingNote: string | null;
}

export type NewOrphan = Pick<OrphanRecord, "kind" | "name" | "state" | "reason" | "createdBy"> &
  Partial<Pick<OrphanRecord, "clusterId" | "clusterName" | "organizationName" | "port" | "sealedKey">> & {
    datastoreId: string | null;
    regionId?: string | null;
  };

export interface OrphanFilter {
  ids?: string[];
  states?: OrphanState[];
  kinds?: OrphanKind[];
  /** Null for what is in the runtime. */
  datastoreId?: string | null;
  regionId?: string;
  clusterId?: string;
}

function toWhere({ ids, states, kinds, datastoreId, regionId, clusterId }: OrphanFilter): Prisma.OrphanWhereInput {
  return {
    id: ids && { in: ids },
    state: states && { in: states },
    kind: kinds && { in: kinds },
    datastoreId,
    regionId,
    clusterId,
  };
}

const include = { datastore: true, region: true } as const;

function toRecord({
  datastore,
  region,
  datastoreId: _,
  regionId: __,
  ...row
}: Prisma.OrphanGetPayload<{ include: typeof include }>): OrphanRecord {
  const { kind, state } = row as Pick<OrphanRecord, "kind" | "state">;
  return { ...row, kind, state, datastore: datastore && toDatastore(datastore), region: region && toRegion(region) };
}

export interface OrphanPlace {
  id: string;
  isDatastore: boolean;
}

export class OrphanRepository extends Repository {
  async add(orphans: NewOrphan[]): Promise<string[]> {
    const now = this.clock.now();
    // Lists go by falling id within one instant, so this keeps the given order.
    const ids = orphans.map(() => newId("n")).sort();
    const data = orphans.map((orphan) => ({ ...orphan, id: ids.pop() ?? "", createdAt: now, nextAttemptAt: now }));
    await this.client.orphan.createMany({ data });
    return data.map(({ id }) => id);
  }

  /** Newest first, starting past `after`. */
  async list(filter: OrphanFilter, limit?: number, after?: { createdAt: Date; id: string }): Promise<OrphanRecord[]> {
    const past = after && {
      OR: [{ createdAt: { lt: after.createdAt } }, { createdAt: after.createdAt, id: { lt: after.id } }],
    };
    const rows = await this.client.orphan.findMany({
      where: { AND: [toWhere(filter), past ?? {}] },
      orderBy: [{ createdAt: "desc" }, { id: "desc" }],
      take: limit,
      include,
    });
    return rows.map(toRecord);
  }

  count(filter: OrphanFilter): Promise<number> {
    return this.client.orphan.count({ where: toWhere(filter) });
  }

  async due(place: { datastoreId: string } | { regionId: string }, now: Date): Promise<OrphanRecord[]> {
    const where = { state: "open", ...place, nextAttemptAt: { lte: now } };
    return (await this.client.orphan.findMany({ where, orderBy: { createdAt: "asc" }, include })).map(toRecord);
  }

  /** The datastores and regions that hold an orphan which is due. */
  duePlaces(now: Date): Promise<OrphanPlace[]> {
    return this.client.$queryRaw`
      SELECT DISTINCT coalesce("datastoreId", "regionId") AS id, "datastoreId" IS NOT NULL AS "isDatastore" FROM "Orphan"
      WHERE state = 'open' AND "nextAttemptAt" <= ${now} AND coalesce("datastoreId", "regionId") IS NOT NULL`;
  }

  /** Makes open orphans due now, and returns how many there are. */
  async wake(filter: OrphanFilter): Promise<number> {
    const where = toWhere({ ...filter, states: ["open"] });
    return (await this.client.orphan.updateMany({ where, data: { nextAttemptAt: this.clock.now() } })).count;
  }

  async recordFailure(id: string, lastFailure: string, nextAttemptAt: Date): Promise<void> {
    const data = { lastFailure, nextAttemptAt, attempts: { increment: 1 } };
    await this.client.orphan.updateMany({ where: { id, state: "open" }, data });
  }

  /** Moves those that match to another state and destroys any key they held. Returns how many. */
  async move(filter: OrphanFilter, state: Exclude<OrphanState, "retained">, note: string | null): Promise<number> {
    const now = this.clock.now();
    const { count } = await this.client.orphan.updateMany({
      where: toWhere(filter),
      data: { state, sealedKey: null, closingNote: note, closedAt: state === "open" ? null : now, nextAttemptAt: now },
    });
    return count;
  }
}
