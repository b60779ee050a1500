import { newId, type RolloutTargetView, type RolloutView } from "@airfield/domain";
import type { Prisma } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface RolloutTargetRecord extends Omit<RolloutTargetView, "startedAt" | "finishedAt"> {
  generation: number | null;
  previousRevision: number | null;
  startedAt: Date | null;
  finishedAt: Date | null;
}

export interface RolloutRecord extends Omit<RolloutView, "createdAt" | "counts"> {
  createdAt: Date;
  /** By wave, then by organisation and name. */
  targets: RolloutTargetRecord[];
}

export type NewRollout = Pick<RolloutRecord, "version" | "templateRevision" | "waveSize" | "soakSeconds" | "createdBy">;
export type NewRolloutTarget = Pick<RolloutTargetRecord, "clusterId" | "org" | "name" | "canary">;

const include = {
  targets: {
    omit: { rolloutId: true },
    orderBy: [{ wave: "asc" }, { canary: "desc" }, { org: "asc" }, { name: "asc" }],
  },
} satisfies Prisma.RolloutInclude;

export class RolloutRepository extends Repository {
  /** Changes to rollouts take turns. Take it before any organisation's lock. */
  async lock(): Promise<void> {
    await this.client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('airfield rollouts'))`;
  }

  async create(rollout: NewRollout, targets: NewRolloutTarget[]): Promise<RolloutRecord> {
    const data = { ...rollout, id: newId("o"), state: "running", targets: { createMany: { data: targets } } };
    return (await this.client.rollout.create({ data, include })) as RolloutRecord;
  }

  async find(id: string): Promise<RolloutRecord | undefined> {
    return ((await this.client.rollout.findUnique({ where: { id }, include })) as RolloutRecord | null) ?? undefined;
  }

  /** Those that are running or halted, and those cancelled with a cluster still on its way. Oldest first. */
  async unfinished(): Promise<RolloutRecord[]> {
    const where = { OR: [{ state: { in: ["running", "halted"] } }, { targets: { some: { state: "updating" } } }] };
    return (await this.client.rollout.findMany({ where, include, orderBy: { createdAt: "asc" } })) as RolloutRecord[];
  }

  /** Newest first, starting past the rollout `after`. */
  async list(limit: number, after?: string): Promise<RolloutRecord[]> {
    const rows = await this.client.rollout.findMany({
      include,
      orderBy: [{ createdAt: "desc" }, { id: "desc" }],
      take: limit,
      ...(after === undefined ? {} : { cursor: { id: after }, skip: 1 }),
    });
    return rows as RolloutRecord[];
  }

  async update(id: string, change: Partial<Pick<RolloutRecord, "state" | "message">>): Promise<void> {
    await this.client.rollout.update({ where: { id }, data: change, select: { id: true } });
  }

  /** Leaves out those that have started meanwhile. */
  async updatePending(
    rolloutId: string,
    clusterIds: string[],
    change: Pick<RolloutTargetRecord, "state" | "message">,
  ): Promise<void> {
    const finishedAt = change.state === "pending" ? null : this.clock.now();
    await this.client.$executeRaw`
      UPDATE "RolloutTarget" SET state = ${change.state}, message = ${change.message}, "finishedAt" = ${finishedAt}
      WHERE "rolloutId" = ${rolloutId} AND state = 'pending' AND "clusterId" = ANY(${clusterIds})`;
  }

  /** Gives every target a new turn. */
  async reopenTargets(rolloutId: string): Promise<void> {
    const data = { state: "pending", message: "", wave: null, generation: null, startedAt: null, finishedAt: null };
    await this.client.rolloutTarget.updateMany({ where: { rolloutId }, data });
  }

  async updateTarget(rolloutId: string, clusterId: string, change: Partial<RolloutTargetRecord>): Promise<void> {
    await this.client.rolloutTarget.updateMany({ where: { rolloutId, clusterId }, data: change });
  }
}
