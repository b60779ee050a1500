import { type DeletionAttempt, newId } from "@airfield/domain";
import { Repository } from "../repository.ts";

export class DeletionRepository extends Repository {
  /** Clusters that are being deleted, in order of id. */
  async ids({ datastoreId, regionId }: { datastoreId?: string; regionId?: string } = {}): Promise<string[]> {
    const placements = datastoreId === undefined ? undefined : { some: { datastoreId } };
    const where = { deletionRequestedAt: { not: null }, placements, regionId };
    const rows = await this.client.cluster.findMany({ where, select: { id: true }, orderBy: { id: "asc" } });
    return rows.map(({ id }) => id);
  }

  /** A job that comes early, or twice, must not cut a backoff short. */
  async isDue(id: string, now: Date): Promise<boolean> {
    const due = [{ nextReconcileAt: null }, { nextReconcileAt: { lte: now } }];
    return (await this.client.cluster.count({ where: { id, deletionRequestedAt: { not: null }, OR: due } })) === 1;
  }

  async wakeCount(id: string): Promise<number> {
    return (await this.client.cluster.findUniqueOrThrow({ where: { id }, select: { wakeCount: true } })).wakeCount;
  }

  finalBackup(id: string): Promise<{ backupSkipped: string | null; backupFailingSince: Date | null }> {
    const select = { backupSkipped: true, backupFailingSince: true };
    return this.client.cluster.findUniqueOrThrow({ where: { id }, select });
  }

  /** Says false if it was skipped already. */
  async skipBackup(id: string, backupSkipped: string): Promise<boolean> {
    const where = { id, backupSkipped: null };
    return (await this.client.cluster.updateMany({ where, data: { backupSkipped } })).count === 1;
  }

  async noteFailingBackup(id: string, backupFailingSince: Date): Promise<void> {
    await this.client.cluster.updateMany({ where: { id }, data: { backupFailingSince } });
  }

  /** How many deletions wait for an unhealthy store or region that holds this cluster, its own included. */
  async countWaitingWith(clusterId: string): Promise<number> {
    const [row] = await this.client.$queryRaw<{ count: number }[]>`
      SELECT greatest((
        SELECT count(*) FROM "Placement" own
        JOIN "Datastore" store ON store.id = own."datastoreId" AND store.health ->> 'cause' IS NOT NULL
        JOIN "Placement" other ON other."datastoreId" = store.id
        JOIN "Cluster" c ON c.id = other."clusterId" AND c."deletionRequestedAt" IS NOT NULL
        WHERE own."clusterId" = ${clusterId}
      ), (
        SELECT count(*) FROM "Cluster" own
        JOIN "Region" region ON region.id = own."regionId" AND region.health ->> 'cause' IS NOT NULL
        JOIN "Cluster" other ON other."regionId" = region.id AND other."deletionRequestedAt" IS NOT NULL
        WHERE own.id = ${clusterId}
      ))::int AS count`;
    return row?.count ?? 0;
  }

  countStuck(): Promise<number> {
    return this.client.cluster.count({ where: { deletionRequestedAt: { not: null }, stuckSince: { not: null } } });
  }

  async recordAttempt(clusterId: string, attempt: DeletionAttempt): Promise<void> {
    await this.client.deletionAttempt.createMany({ data: { ...attempt, id: newId("a"), clusterId } });
  }

  /** Newest first. */
  async attempts(clusterId: string, limit: number): Promise<DeletionAttempt[]> {
    const rows = await this.client.deletionAttempt.findMany({
      where: { clusterId },
      orderBy: { at: "desc" },
      take: limit,
    });
    return rows.map(({ number, step, reason, message, at }) => ({
      number,
      step,
      reason,
      message,
      at: at.toISOString(),
    }));
  }

  async removeAttemptsBefore(time: Date): Promise<void> {
    await this.client.deletionAttempt.deleteMany({ where: { at: { lt: time } } });
  }

  /** How many clusters each worker is reconciling. */
  async leasesByWorker(): Promise<Map<string, number>> {
    const rows = await this.client.$queryRaw<{ owner: string; count: number }[]>`
      SELECT owner, count(*)::int AS count FROM "Lease"
      WHERE kind = 'reconcile' AND "expiresAt" > ${this.now} GROUP BY owner`;
    return new Map(rows.map(({ owner, count }) => [owner, count]));
  }
}
