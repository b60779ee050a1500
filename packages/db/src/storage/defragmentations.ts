import { type Defragmentation, type DefragmentedMember, newId } from "@airfield/domain";
import { Prisma, type Defragmentation as Row } from "../generated/client.ts";
import { nobodyHolds } from "../leases.ts";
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

  /** The stores with an open run that no worker holds. */
  async due(): Promise<string[]> {
    const rows = await this.client.$queryRaw<{ id: string }[]>`
      SELECT "openFor" AS id FROM "Defragmentation"
      WHERE "openFor" IS NOT NULL AND ${nobodyHolds("defragment", Prisma.sql`"openFor"`, this.now)}`;
    return rows.map(({ id }) => id);
  }

  /** Changes the store's open run, if it has one. `done` and `failed` close it. */
  async update(
    datastoreId: string,
    change: Pick<Defragmentation, "state"> & Partial<Pick<Defragmentation, "members" | "message">>,
  ): Promise<Defragmentation | undefined> {
    const data = change.state === "running" ? change : { ...change, openFor: null, finishedAt: this.clock.now() };
    const [row] = await this.client.defragmentation.updateManyAndReturn({ where: { openFor: datastoreId }, data });
    return row && toView(row);
  }
}
