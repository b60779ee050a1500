import { addSeconds, type BackupKind, type BackupState, type ClusterSpec, completeSpec, newId } from "@airfield/domain";
import { asJson } from "../client.ts";
import type { Backup } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface BackupRecord extends Omit<Backup, "kind" | "state" | "spec" | "labels" | "objectSets"> {
  kind: BackupKind;
  state: BackupState | "deleting";
  spec: ClusterSpec | null;
  labels: Record<string, string> | null;
  objectSets: string[] | null;
}

export interface BackupFilter {
  organizationId?: string;
  clusterId?: string;
  clusterName?: string;
  kind?: BackupKind;
  guards?: string;
  states?: BackupState[];
  ofDeletedClusters?: boolean;
}

type Contents = { [Field in "spec" | "labels" | "objectSets"]: NonNullable<BackupRecord[Field]> };
export type BackupChange = Partial<Omit<BackupRecord, "id" | "attempt" | keyof Contents> & Contents>;

function toRecord(row: Backup): BackupRecord {
  return { ...row, spec: row.spec === null ? null : completeSpec(row.spec) } as BackupRecord;
}

export class BackupRepository extends Repository {
  async request(
    cluster: { id: string; name: string; organizationId: string; generation: number },
    kind: BackupKind,
    createdBy: string,
    guards?: string,
  ): Promise<BackupRecord> {
    const { id: clusterId, name: clusterName, organizationId, generation } = cluster;
    const data = { id: newId("b"), clusterId, clusterName, organizationId, generation, kind, createdBy, guards };
    return toRecord(await this.client.backup.create({ data: { ...data, dueAt: this.clock.now() } }));
  }

  async find(id: string): Promise<BackupRecord | undefined> {
    const row = await this.client.backup.findUnique({ where: { id } });
    return row ? toRecord(row) : undefined;
  }

  /** Keeps a restore and a deletion of one backup apart. Take it after the cluster's lock. */
  async lock(id: string): Promise<BackupRecord | undefined> {
    await this.client.$queryRaw`SELECT id FROM "Backup" WHERE id = ${id} FOR NO KEY UPDATE`;
    return this.find(id);
  }

  /** Newest first, starting past `after`. */
  async list(
    { states, ofDeletedClusters, ...filter }: BackupFilter,
    limit?: number,
    after?: { createdAt: Date; id: string },
  ): Promise<BackupRecord[]> {
    const rows = await this.client.backup.findMany({
      where: {
        ...filter,
        state: states ? { in: states } : { not: "deleting" },
        clusterDeletedAt: ofDeletedClusters ? { not: null } : undefined,
        OR: after && [{ createdAt: { lt: after.createdAt } }, { createdAt: after.createdAt, id: { lt: after.id } }],
      },
      orderBy: [{ createdAt: "desc" }, { id: "desc" }],
      take: limit,
    });
    return rows.map(toRecord);
  }

  /** One that is not yet written counts with its cluster's size. */
  async bytesOf(organizationId: string, kinds: readonly BackupKind[]): Promise<number> {
    const [{ bytes }] = await this.client.$queryRaw<[{ bytes: number }]>`
      SELECT coalesce(sum(coalesce(b."fileBytes", s.bytes)), 0)::float8 AS bytes
      FROM "Backup" b LEFT JOIN "ClusterStorage" s USING ("clusterId")
      WHERE b."organizationId" = ${organizationId} AND b.kind = ANY(${kinds})
        AND b.state IN ('pending', 'running', 'completed')`;
    return bytes;
  }

  async dueIds(limit: number): Promise<string[]> {
    const where = { dueAt: { lte: this.clock.now() } };
    const rows = await this.client.backup.findMany({
      where,
      select: { id: true },
      orderBy: { dueAt: "asc" },
      take: limit,
    });
    return rows.map(({ id }) => id);
  }

  /** A backup is its own lease: `attempt` is the epoch, and `dueAt` the expiry. Undefined while it is not due. */
  async acquire(id: string, _owner: string, seconds: number): Promise<number | undefined> {
    const now = this.clock.now();
    const [row] = await this.client.backup.updateManyAndReturn({
      where: { id, dueAt: { lte: now }, state: { in: ["pending", "running"] } },
      data: { state: "running", attempt: { increment: 1 }, dueAt: addSeconds(now, seconds) },
    });
    return row?.attempt;
  }

  extend(id: string, attempt: number, seconds: number): Promise<boolean> {
    return this.updateAttempt({ id, attempt }, { dueAt: addSeconds(this.clock.now(), seconds) });
  }

  /** Says false once the attempt is over: another has begun, or the backup was deleted. */
  async updateAttempt(
    { id, attempt }: Pick<BackupRecord, "id" | "attempt">,
    { spec, ...change }: BackupChange,
  ): Promise<boolean> {
    const data = { ...change, spec: spec && asJson(spec) };
    return (await this.client.backup.updateMany({ where: { id, attempt, state: "running" }, data })).count === 1;
  }

  /** Destroys its key and leaves its file to a worker. Says false, and does neither, while a restore needs it. */
  async discard(id: string): Promise<boolean> {
    const backup = await this.lock(id);
    if (backup === undefined || backup.state === "deleting") return true;
    if ((await this.client.transfer.count({ where: { backupId: id, finishedAt: null } })) > 0) return false;
    // A worker that is writing the file has until its lease ends to notice.
    const dueAt = backup.state === "running" ? undefined : this.clock.now();
    await this.client.backup.updateMany({ where: { id }, data: { state: "deleting", sealedKey: null, dueAt } });
    return true;
  }

  async postponeRemoval(id: string, dueAt: Date, message: string): Promise<void> {
    await this.client.backup.updateMany({ where: { id, state: "deleting" }, data: { dueAt, message } });
  }

  async remove(id: string): Promise<void> {
    await this.client.backup.deleteMany({ where: { id, state: "deleting" } });
  }

  /** Those that had not ended fail with the message, and are returned. */
  async markClusterDeleted(clusterId: string, message: string): Promise<BackupRecord[]> {
    const now = this.clock.now();
    await this.client.backup.updateMany({ where: { clusterId }, data: { clusterDeletedAt: now } });
    const rows = await this.client.backup.updateManyAndReturn({
      where: { clusterId, state: { in: ["pending", "running"] } },
      data: { state: "failed", message, dueAt: null, finishedAt: now },
    });
    return rows.map(toRecord);
  }

  /** Those whose cluster was deleted before `time` or whose organisation is gone, and those of older restores. */
  async expiredIds(time: Date, undoableSince: Date): Promise<string[]> {
    const rows = await this.client.$queryRaw<{ id: string }[]>`
      SELECT id FROM "Backup" b WHERE "clusterDeletedAt" IS NOT NULL AND state <> 'deleting'
        AND ("clusterDeletedAt" <= ${time} OR NOT EXISTS (SELECT FROM "Organization" WHERE id = b."organizationId"))
      UNION SELECT id FROM "Backup" WHERE kind = 'restore' AND "createdAt" <= ${undoableSince} AND state <> 'deleting'`;
    return rows.map(({ id }) => id);
  }
}
