import { Repository } from "../repository.ts";

export interface DueCluster {
  id: string;
  deleting: boolean;
  renewal: boolean;
}

export interface NextPass {
  nextReconcileAt: Date | null;
  nextRenewalAt: Date | null;
  attempts: number;
}

/** When each cluster is looked at next. Queues only carry hints of what stands here. */
export class ScheduleRepository extends Repository {
  /** Makes clusters due now, also if a pass is under way. */
  async wake(...clusterIds: string[]): Promise<void> {
    await this.client.cluster.updateMany({
      where: { id: { in: clusterIds } },
      data: { nextReconcileAt: new Date(), wakeCount: { increment: 1 } },
    });
  }

  /** Sets the next pass, unless the cluster was woken after `seenWakeCount` was read. Says whether it was. */
  async plan(clusterId: string, seenWakeCount: number, next: NextPass): Promise<{ wokenMeanwhile: boolean }> {
    const { count } = await this.client.cluster.updateMany({
      where: { id: clusterId, wakeCount: seenWakeCount },
      data: next,
    });
    return { wokenMeanwhile: count === 0 };
  }

  /** Due clusters that no worker holds, oldest first. Deletions have a limit of their own, so they crowd out nothing. */
  due(now: Date, limit: number): Promise<DueCluster[]> {
    return this.client.$queryRaw<DueCluster[]>`
      SELECT id, deleting, renewal FROM (
        SELECT c.id, c."deletionRequestedAt" IS NOT NULL AS deleting,
          coalesce(c."nextRenewalAt" <= ${now}, false) AS renewal,
          row_number() OVER (
            PARTITION BY c."deletionRequestedAt" IS NULL ORDER BY least(c."nextReconcileAt", c."nextRenewalAt")
          ) AS position
        FROM "Cluster" c
        WHERE (c."nextReconcileAt" <= ${now} OR (c."nextRenewalAt" <= ${now} AND c."deletionRequestedAt" IS NULL))
          AND NOT EXISTS (SELECT FROM "Lease" l WHERE l."clusterId" = c.id AND l."expiresAt" > now())
      ) ranked WHERE position <= ${limit} ORDER BY position`;
  }
}
