import { type Actor, addSeconds, newId, type RecoveryWindow } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface RecoveryWindowRecord extends Omit<RecoveryWindow, "openedAt" | "expiresAt" | "closedAt"> {
  openedAt: Date;
  expiresAt: Date;
  closedAt: Date | null;
}

export type RecoveryWindowChange = Partial<
  Pick<RecoveryWindowRecord, "state" | "namespaces" | "bypassed" | "closedAt" | "ending">
>;

const omit = { clusterId: true, organizationId: true } as const;

/** Whoever writes holds the cluster's lock, which keeps a cluster to one window at a time. */
export class RecoveryWindowRepository extends Repository {
  async open(
    cluster: { id: string; organizationId: string },
    actor: Actor,
    seconds: number,
    extraNamespaces: string[],
  ): Promise<RecoveryWindowRecord> {
    const openedAt = this.clock.now();
    const data = {
      id: newId("w"),
      clusterId: cluster.id,
      organizationId: cluster.organizationId,
      state: "opening",
      openedBy: actor.name,
      automatic: actor.kind === "system",
      extraNamespaces,
      openedAt,
      expiresAt: addSeconds(openedAt, seconds),
    };
    return (await this.client.recoveryWindow.create({ data, omit })) as RecoveryWindowRecord;
  }

  async active(clusterId: string): Promise<RecoveryWindowRecord | undefined> {
    const row = await this.client.recoveryWindow.findFirst({ where: { clusterId, closedAt: null }, omit });
    return (row as RecoveryWindowRecord | null) ?? undefined;
  }

  /** Newest first. */
  async closed(clusterId: string, limit: number): Promise<RecoveryWindowRecord[]> {
    const where = { clusterId, closedAt: { not: null } };
    const rows = await this.client.recoveryWindow.findMany({ where, omit, orderBy: { openedAt: "desc" }, take: limit });
    return rows as RecoveryWindowRecord[];
  }

  async update(id: string, change: RecoveryWindowChange): Promise<void> {
    await this.client.recoveryWindow.update({ where: { id }, data: change });
  }
}
