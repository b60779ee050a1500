import { type DatastoreHealth, type DatastoreState, poolOrganizationId, type SealedConnection } from "@airfield/domain";
import type { Datastore, Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface DatastoreRecord extends SealedConnection {
  id: string;
  name: string;
  state: DatastoreState;
  embedded: boolean;
  maxTenants: number | null;
  /** Null when clusters of any region may use it. */
  regionId: string | null;
  health: DatastoreHealth;
  createdAt: Date;
}

export interface CountedDatastore extends DatastoreRecord {
  tenants: number;
  /** Warm control planes. They are not tenants, and take no room from one. */
  pooled: number;
  /** Open and retained ones. */
  orphans: number;
  regionName: string | null;
}

export function toDatastore({ heldName: _, ...row }: Datastore): DatastoreRecord {
  return { ...row, state: row.state as DatastoreState, health: row.health as DatastoreHealth };
}

const counts = {
  region: { select: { name: true } },
  _count: { select: { placements: true, orphans: { where: { state: { in: ["open", "retained"] } } } } },
} satisfies Prisma.DatastoreInclude;

const notRemoved = { state: { not: "removed" } };

export class DatastoreRepository extends Repository {
  /** Says false when a store in service has the name. */
  async insert(datastore: Omit<DatastoreRecord, "state" | "createdAt">): Promise<boolean> {
    const data = { ...datastore, heldName: datastore.name };
    return (await this.client.datastore.createMany({ data, skipDuplicates: true })).count === 1;
  }

  async find(id: string): Promise<DatastoreRecord | undefined> {
    const row = await this.client.datastore.findFirst({ where: { id, ...notRemoved } });
    return row ? toDatastore(row) : undefined;
  }

  /** The store in service that has the name. */
  async findByName(name: string): Promise<DatastoreRecord | undefined> {
    const row = await this.client.datastore.findUnique({ where: { heldName: name } });
    return row ? toDatastore(row) : undefined;
  }

  /** Also when it was removed. */
  async findEmbedded(): Promise<DatastoreRecord | undefined> {
    const row = await this.client.datastore.findFirst({ where: { embedded: true } });
    return row ? toDatastore(row) : undefined;
  }

  /** Its keys are gone, and only `airfield up` has them. That then registers it as a new one. */
  async forgetRemovedEmbedded(): Promise<void> {
    await this.client.datastore.updateMany({ where: { embedded: true, state: "removed" }, data: { embedded: false } });
  }

  async ids(): Promise<string[]> {
    return (await this.client.datastore.findMany({ where: notRemoved, select: { id: true } })).map(({ id }) => id);
  }

  /** By name. Of two with one name, the one in service comes first. */
  async list(id?: string): Promise<CountedDatastore[]> {
    const rows = await this.client.datastore.findMany({
      where: { id, ...notRemoved },
      orderBy: [{ name: "asc" }, { heldName: { sort: "asc", nulls: "last" } }, { createdAt: "desc" }],
      include: counts,
    });
    const where = { cluster: { organizationId: poolOrganizationId } };
    const warm = await this.client.placement.findMany({ where, select: { datastoreId: true } });
    return rows.map(({ _count, region, ...row }) => {
      const pooled = warm.filter(({ datastoreId }) => datastoreId === row.id).length;
      return {
        ...toDatastore(row),
        regionName: region?.name ?? null,
        tenants: Math.max(0, _count.placements - pooled),
        pooled,
        orphans: _count.orphans,
      };
    });
  }

  /** Makes changes to the set of stores take turns. Take it before any store's row. */
  async lockAdmission(): Promise<void> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield datastores'))`;
  }

  /** Holds the row until the transaction ends, and reads it afresh. Take any cluster's lock before this one. */
  async lock(id: string): Promise<CountedDatastore | undefined> {
    await this.client.$queryRaw`SELECT id FROM "Datastore" WHERE id = ${id} FOR NO KEY UPDATE`;
    return (await this.list(id))[0];
  }

  async update(
    id: string,
    change: Partial<SealedConnection & Pick<DatastoreRecord, "maxTenants" | "health" | "regionId">>,
  ): Promise<void> {
    await this.client.datastore.updateMany({ where: { id }, data: change });
  }

  /** Says false when another check or new credentials came first, which makes this one stale. */
  async saveHealth(seen: DatastoreRecord, health: DatastoreHealth): Promise<boolean> {
    const where = { id: seen.id, health: { equals: seen.health } };
    return (await this.client.datastore.updateMany({ where, data: { health } })).count === 1;
  }

  async setState({ id, name }: DatastoreRecord, state: DatastoreState): Promise<void> {
    const heldName = state === "active" || state === "cordoned" ? name : null;
    const keys = state === "removed" ? { sealedAdminKey: "", sealedSignerKey: "" } : {};
    await this.client.datastore.updateMany({ where: { id }, data: { state, heldName, ...keys } });
  }
}
