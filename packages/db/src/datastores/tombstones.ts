import type { TenantNames } from "@airfield/domain";
import { Repository } from "../repository.ts";
import type { PlacementRecord } from "./placements.ts";

export interface TombstoneRecord {
  clusterId: string;
  clusterName: string;
}

export class TombstoneRepository extends Repository {
  async add(cluster: { id: string; name: string }, placements: readonly PlacementRecord[]): Promise<void> {
    await this.client.tombstone.createMany({
      data: { id: cluster.id, clusterId: cluster.id, clusterName: cluster.name },
    });
    await this.addPlacements(cluster, placements);
  }

  async addPlacements(cluster: { id: string; name: string }, placements: readonly PlacementRecord[]): Promise<void> {
    const owner = { clusterId: cluster.id, clusterName: cluster.name };
    const names = placements.map(({ id, datastore, prefix, user, role }) => ({
      ...owner,
      id,
      datastoreId: datastore.id,
      prefix,
      user,
      role,
    }));
    await this.client.tombstone.createMany({ data: names });
  }

  /** Those of the clusters that were deleted before `time`. */
  ofClusters(clusterIds: string[], time: Date): Promise<TombstoneRecord[]> {
    return this.client.$queryRaw`SELECT * FROM "Tombstone" WHERE id = ANY(${clusterIds}) AND "createdAt" < ${time}`;
  }

  /** Placements, deleted before `time`, that had one of the users or roles. */
  ofAccounts(
    datastoreId: string,
    { users, roles }: { users: string[]; roles: string[] },
    time: Date,
  ): Promise<(TombstoneRecord & TenantNames)[]> {
    // As arrays, since a store may have more accounts than a statement may have parameters.
    return this.client.$queryRaw`
      SELECT * FROM "Tombstone" WHERE "datastoreId" = ${datastoreId} AND "createdAt" < ${time}
        AND ("user" = ANY(${users}) OR role = ANY(${roles}))`;
  }
}
