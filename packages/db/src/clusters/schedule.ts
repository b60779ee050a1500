import { Prisma } from "../generated/client.ts";
import { nobodyHolds } from "../leases.ts";
import { Repository } from "../repository.ts";

export interface DueCluster {
  id: string;
  deleting: boolean;
  renewal: boolean;
}

export interface NextReconcile {
  nextReconcileAt: Date | null;
  nextRenewalAt: Date | null;
  attempts: number;
}

/** When each cluster is reconciled next. Queues only repeat what stands here. */
export class ScheduleRepository extends Repository {
  /** Makes clusters due now, also if a reconcile is under way. */
  async requeue(...clusterIds: string[]): Promise<void> {
    await this.client.$executeRaw`
      UPDATE "Cluster" SET "nextReconcileAt" = ${this.clock.now()}, "wakeCount" = "wakeCount" + 1 WHERE id = ANY(${clusterIds})`;
  }

  /** Sets the next reconcile, unless the cluster was requeued after `seenWakeCount` was read. Says whether it was. */
  async plan(clusterId: string, seenWakeCount: number, next: NextReconcile): Promise<{ requeued: boolean }> {
    const { count } = await this.client.cluster.updateMany({
      where: { id: clusterId, wakeCount: seenWakeCount },
      data: next,
    });
    return { requeued: count === 0 };
  }

  /** Due clusters that no worker holds, oldest first. Deletions and renewals have limits of their own, so they crowd out nothing. */
  due(now: Date, limit: number, renewalLimit = limit): Promise<DueCluster[]> {
    const free = nobodyHolds("reconcile", Prisma.sql`c.id`, this.now);
    const changed = Prisma.sql`"nextReconcileAt" <= ${now} AND ${free} ORDER BY "nextReconcileAt" LIMIT ${limit}`;
    return this.client.$queryRaw<DueCluster[]>`
      (SELECT id, false AS deleting, false AS renewal FROM "Cluster" c WHERE "deletionRequestedAt" IS NULL AND ${changed})
      UNION ALL (SELECT id, true, false FROM "Cluster" c WHERE "deletionRequestedAt" IS NOT NULL AND ${changed})
      UNION ALL (
        SELECT id, false, true FROM "Cluster" c
        WHERE "deletionRequestedAt" IS NULL AND "nextRenewalAt" <= ${now} AND ("nextReconcileAt" <= ${now}) IS NOT TRUE
          AND ${free} ORDER BY "nextRenewalAt" LIMIT ${renewalLimit})`;
  }
}
