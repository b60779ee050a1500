import { newId, type TransferKind, type TransferPhase } from "@airfield/domain";
import type { Transfer } from "../generated/client.ts";
import { readWhole } from "../read-whole.ts";
import { Repository } from "../repository.ts";

/** An object that a bundle or add-on made. */
export type ManagedObject = { set: string; apiVersion: string; kind: string; namespace: string | null; name: string };

export interface TransferRecord extends Omit<Transfer, "kind" | "phase" | "broughtBack"> {
  kind: TransferKind;
  phase: TransferPhase;
  broughtBack: ManagedObject[] | null;
}

export type TransferChange = Partial<
  Omit<TransferRecord, "id" | "clusterId" | "organizationId" | "broughtBack"> & { broughtBack: ManagedObject[] }
>;

export interface MoveRecord extends TransferRecord {
  cluster: { name: string; organization: { slug: string } };
}

const living = { deletionRequestedAt: null };

/** Whoever writes holds the cluster's lock. */
export class TransferRepository extends Repository {
  /** Replaces the record of the cluster's last one. */
  async begin(
    { id: clusterId, organizationId }: { id: string; organizationId: string },
    transfer: TransferChange & Pick<TransferRecord, "kind" | "phase">,
  ): Promise<TransferRecord> {
    await this.client.transfer.deleteMany({ where: { clusterId } });
    const data = { ...transfer, id: newId("t"), clusterId, organizationId };
    return (await this.client.transfer.create({ data })) as TransferRecord;
  }

  async update(id: string, change: TransferChange): Promise<TransferRecord> {
    return (await this.client.transfer.update({ where: { id }, data: change })) as TransferRecord;
  }

  /** Neither cancelled, nor overtaken by its cluster's deletion. */
  async isWanted(id: string): Promise<boolean> {
    return (await this.client.transfer.count({ where: { id, cancelledBy: null, cluster: living } })) === 1;
  }

  /** Moves off a store that are past their wait and have not ended. */
  countLeaving(sourceDatastoreId: string): Promise<number> {
    const where = { sourceDatastoreId, kind: "move", phase: { not: "queued" }, finishedAt: null, cluster: living };
    return this.client.transfer.count({ where });
  }

  /** The clusters whose moves off a store have waited longest. */
  async nextQueued(sourceDatastoreId: string, limit: number): Promise<string[]> {
    const rows = await this.client.transfer.findMany({
      where: { sourceDatastoreId, phase: "queued", cluster: living },
      orderBy: { startedAt: "asc" },
      select: { clusterId: true },
      take: limit,
    });
    return rows.map(({ clusterId }) => clusterId);
  }

  /** Each cluster's latest, if it is a move off or onto the store. Unfinished ones first, then the newest. */
  async moves(datastoreId: string | undefined, limit: number): Promise<MoveRecord[]> {
    const touching = datastoreId && { OR: [{ sourceDatastoreId: datastoreId }, { targetDatastoreId: datastoreId }] };
    const rows = await readWhole(() =>
      this.client.transfer.findMany({
        where: { kind: "move", cluster: living, ...touching },
        include: { cluster: { select: { name: true, organization: { select: { slug: true } } } } },
        orderBy: [{ finishedAt: { sort: "desc", nulls: "first" } }, { startedAt: "asc" }],
        take: limit,
      }),
    );
    return rows as MoveRecord[];
  }
}
