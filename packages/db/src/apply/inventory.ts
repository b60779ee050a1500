import type { ObjectState } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface InventoryEntry {
  set: string;
  key: string;
  bundleId: string | null;
  apiVersion: string;
  kind: string;
  namespace: string | null;
  name: string;
  state: ObjectState;
  leaving: boolean;
  /** Made by a Helm hook, so it is neither repaired nor pruned. */
  helmHook?: boolean;
  message: string;
  digest: string;
  fingerprint: string | null;
  written?: string | null;
  stamp?: string | null;
  tried?: boolean;
  replaceable?: boolean;
  uid: string | null;
  deletedUid?: string | null;
  changedAt: Date;
}

export type EntryId = Pick<InventoryEntry, "set" | "key">;

export interface InventoryFilter {
  set?: string | undefined;
  states?: ObjectState[] | undefined;
  /** Listed whatever their state. */
  also?: EntryId[] | undefined;
  after?: EntryId | undefined;
  limit?: number;
}

export class InventoryRepository extends Repository {
  async list(
    clusterId: string,
    { set, states, also = [], after, limit }: InventoryFilter = {},
  ): Promise<InventoryEntry[]> {
    const past = after && { OR: [{ set: { gt: after.set } }, { set: after.set, key: { gt: after.key } }] };
    const named = [...Map.groupBy(also, (id) => id.set)].map(([name, ids]) => ({
      set: name,
      key: { in: ids.map(({ key }) => key) },
    }));
    const chosen = states && { OR: [{ state: { in: states } }, ...named] };
    const rows = await this.client.appliedObject.findMany({
      where: { clusterId, set, AND: [past ?? {}, chosen ?? {}] },
      orderBy: [{ set: "asc" }, { key: "asc" }],
      take: limit,
      omit: { clusterId: true },
    });
    return rows as InventoryEntry[];
  }

  async sets(clusterId: string): Promise<string[]> {
    return (await this.client.appliedObject.groupBy({ by: ["set"], where: { clusterId } })).map(({ set }) => set);
  }

  /** What the bundle has in any of its clusters. */
  objectsOf(bundleId: string): Promise<Pick<InventoryEntry, "kind" | "namespace" | "name">[]> {
    return this.client.$queryRaw`
      SELECT DISTINCT kind, namespace, name FROM "AppliedObject" WHERE "bundleId" = ${bundleId}`;
  }

  /** Leaves those alone that it has. */
  async add(clusterId: string, entries: readonly InventoryEntry[]): Promise<void> {
    const data = entries.map((entry) => ({ ...entry, clusterId }));
    await this.client.appliedObject.createMany({ data, skipDuplicates: true });
  }

  /** For use in a transaction. */
  async write(clusterId: string, saved: readonly InventoryEntry[], dropped: readonly EntryId[]): Promise<void> {
    const ids = [...saved, ...dropped];
    await this.client.$executeRaw`
      DELETE FROM "AppliedObject" WHERE "clusterId" = ${clusterId} AND ("set", key) IN (
        SELECT * FROM unnest(${ids.map(({ set }) => set)}::text[], ${ids.map(({ key }) => key)}::text[]))`;
    // As one parameter, since a revision has thousands of rows.
    const rows = saved.map((entry) => ({ helmHook: false, tried: false, replaceable: false, ...entry, clusterId }));
    await this.client.$executeRaw`
      INSERT INTO "AppliedObject" SELECT * FROM jsonb_populate_recordset(NULL::"AppliedObject", ${JSON.stringify(rows)}::jsonb)`;
  }
}
