import { type DatastoreTenant, newId, poolOrganizationId, type TenantNames, tenantNames } from "@airfield/domain";
import type { Datastore, Placement } from "../generated/client.ts";
import { Repository } from "../repository.ts";
import { type DatastoreRecord, toDatastore } from "./datastores.ts";

export interface PlacementRecord extends TenantNames {
  id: string;
  clusterId: string;
  active: boolean;
  provisionedAt: Date | null;
  incarnation: string | null;
  revokedAt: Date | null;
  frozenAt: Date | null;
  datastore: DatastoreRecord;
}

const include = { datastore: true };

function toRecord({ datastore, datastoreId: _, ...row }: Placement & { datastore: Datastore }): PlacementRecord {
  return { ...row, datastore: toDatastore(datastore) };
}

export class PlacementRepository extends Repository {
  async activeFor(clusterId: string): Promise<PlacementRecord | undefined> {
    const row = await this.client.placement.findFirst({ where: { clusterId, active: true }, include });
    return row ? toRecord(row) : undefined;
  }

  async ofClusters(...clusterIds: string[]): Promise<PlacementRecord[]> {
    const where = { clusterId: { in: clusterIds } };
    return (await this.client.placement.findMany({ where, include, orderBy: { id: "asc" } })).map(toRecord);
  }

  /** Makes a new placement the cluster's active one. An earlier one stays, for teardown to clean. */
  async place(clusterId: string, datastoreId: string): Promise<void> {
    const id = newId("p");
    await this.client.placement.updateMany({ where: { clusterId, active: true }, data: { active: false } });
    await this.client.placement.createMany({ data: { id, clusterId, datastoreId, ...tenantNames(id) } });
  }

  /** A placement for a restore or a move to fill. Returns its id. */
  async addInactive(clusterId: string, datastoreId: string): Promise<string> {
    const id = newId("p");
    await this.client.placement.createMany({ data: { id, clusterId, datastoreId, active: false, ...tenantNames(id) } });
    return id;
  }

  /** Leaves the cluster none that is active when `id` is null. */
  async activate(clusterId: string, id: string | null): Promise<void> {
    await this.client.placement.updateMany({ where: { clusterId, active: true }, data: { active: false } });
    if (id !== null) await this.client.placement.update({ where: { id }, data: { active: true } });
  }

  async remove(id: string): Promise<void> {
    await this.client.placement.deleteMany({ where: { id } });
  }

  async update(
    id: string,
    change: Partial<Pick<PlacementRecord, "provisionedAt" | "incarnation" | "revokedAt" | "frozenAt">>,
  ): Promise<void> {
    await this.client.placement.updateMany({ where: { id }, data: change });
  }

  async removeOf(clusterId: string): Promise<void> {
    await this.client.placement.deleteMany({ where: { clusterId } });
  }

  async tenantsOf(datastoreId: string): Promise<DatastoreTenant[]> {
    const cluster = {
      select: { name: true, deletionRequestedAt: true, organization: { select: { slug: true } }, storage: true },
    };
    const rows = await this.client.placement.findMany({
      where: { datastoreId, cluster: { organizationId: { not: poolOrganizationId } } },
      select: { clusterId: true, prefix: true, cluster },
      orderBy: [{ cluster: { name: "asc" } }, { id: "asc" }],
    });
    return rows.map(({ clusterId, prefix, cluster: { name, organization, deletionRequestedAt, storage } }) => ({
      clusterId,
      clusterName: name,
      org: organization.slug,
      prefix,
      deleting: deletionRequestedAt !== null,
      storageBytes: storage ? Number(storage.bytes + storage.historyBytes) : 0,
    }));
  }

  /** The clusters that run on the store, and are staying. Pooled planes are replaced instead of moved. */
  async clustersToDrain(datastoreId: string): Promise<string[]> {
    const cluster = { deletionRequestedAt: null, organizationId: { not: poolOrganizationId } };
    const where = { datastoreId, active: true, cluster };
    const rows = await this.client.placement.findMany({ where, select: { clusterId: true }, orderBy: { id: "asc" } });
    return rows.map(({ clusterId }) => clusterId);
  }

  /** Of every store: a name that one cluster owns is nobody else's to delete, wherever it turns up. */
  allNames(): Promise<TenantNames[]> {
    return this.client.placement.findMany({ select: { prefix: true, user: true, role: true } });
  }

  /** Wakes the clusters that wait for a datastore, and those on `datastoreId`. Returns them by the queue to hint. */
  async wakeClusters(datastoreId?: string): Promise<{ provision: string[]; teardown: string[] }> {
    // Locked in order of id, like the clusters of an organisation that is being deleted.
    const rows = await this.client.$queryRaw<{ id: string; deleting: boolean }[]>`
      UPDATE "Cluster" SET "nextReconcileAt" = ${new Date()}, "wakeCount" = "wakeCount" + 1
      WHERE id IN (
        SELECT id FROM "Cluster" c
        WHERE EXISTS (SELECT FROM "Placement" WHERE "clusterId" = c.id AND "datastoreId" = ${datastoreId ?? ""})
          OR (c."deletionRequestedAt" IS NULL AND NOT EXISTS (
            SELECT FROM "Placement" WHERE "clusterId" = c.id AND active AND "provisionedAt" IS NOT NULL))
        ORDER BY id FOR NO KEY UPDATE
      ) RETURNING id, "deletionRequestedAt" IS NOT NULL AS deleting`;
    const idsOf = (deleting: boolean): string[] => rows.filter((row) => row.deleting === deleting).map(({ id }) => id);
    return { provision: idsOf(false), teardown: idsOf(true) };
  }
}
