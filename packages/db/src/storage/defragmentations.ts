import { type Defragmentation, type DefragmentedMember, newId } from "@airfield/domain";
import type { Defragmentation as Row } from "../generated/client.ts";
import { Repository } from "../repository.ts";

const keptRuns = 20;

function toView({ id, state, requestedBy, members, message, createdAt, finishedAt }: Row): Defragmentation {
  return {
    id,
    state: state as Defragmentation["state"],
    requestedBy,
    members: members as DefragmentedMember[],
    message,
    createdAt: createdAt.toISOString(),
    finishedAt: finishedAt?.toISOString() ?? null,
  };
}

export class DefragmentationRepository extends Repository {
  /** Gives the store's open run, and says whether it is new. */
  async request(datastoreId: string, requestedBy: string): Promise<{ run: Defragmentation; isNew: boolean }> {
    const data = { id: newId("f"), datastoreId, openFor: datastoreId, state: "waiting", requestedBy };
    const { count } = await this.client.defragmentation.createMany({ data, skipDuplicates: true });
    const runs = await this.list(datastoreId);
    const kept = runs.map(({ id }) => id);
    await this.client.defragmentation.deleteMany({ where: { datastoreId, openFor: null, id: { notIn: kept } } });
    const [run] = runs;
    if (run === undefined) throw new Error("A defragmentation was not stored.");
    return { run, isNew: count === 1 };
  }

  /** The newest first. */
  async list(datastoreId: string): Promise<Defragmentation[]> {
    const orderBy = { createdAt: "desc" } as const;
    return (await this.client.defragmentation.findMany({ where: { datastoreId }, orderBy, take: keptRuns })).map(
      toView,
    );
  }

  /** Open runs that no worker holds. */
  due(): Promise<{ id: string; datastoreId: string }[]> {
    return this.client.$queryRaw`
      SELECT id, "datastoreId" FROM "Defragmentation"
      WHERE "openFor" IS NOT NULL AND ("heldUntil" IS NULL OR "heldUntil" < ${this.now})`;
  }

  /** Takes an open run, or keeps it. Undefined when another worker holds it. */
  async hold(id: string, holder: string, seconds: number): Promise<Defragmentation | undefined> {
    const [row] = await this.client.$queryRaw<Row[]>`
      UPDATE "Defragmentation" SET state = 'running', holder = ${holder}, "heldUntil" = ${this.now} + make_interval(secs => ${seconds})
      WHERE id = ${id} AND "openFor" IS NOT NULL AND (holder = ${holder} OR "heldUntil" IS NULL OR "heldUntil" < ${this.now})
      RETURNING *`;
    return row && toView(row);
  }

  async record(id: string, holder: string, members: DefragmentedMember[]): Promise<void> {
    await this.client.defragmentation.updateMany({ where: { id, holder }, data: { members } });
  }

  async finish(id: string, holder: string, state: "done" | "failed", message: string): Promise<void> {
    const data = { state, message, openFor: null, finishedAt: this.clock.now() };
    await this.client.defragmentation.updateMany({ where: { id, holder }, data });
  }
}
