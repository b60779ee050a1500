import type { ClusterRecord, PlacementRecord, Repositories, TransferChange, TransferRecord } from "@airfield/db";
import { conflict, StaleEpochError, type TransferPhase } from "@airfield/domain";
import type { Lease } from "../../../engine/lease.ts";
import type { ReconcilerServices } from "../../../ports.ts";
import { ClusterContext } from "../../context.ts";
import type { Facts } from "../../facts.ts";

export class TransferContext extends ClusterContext {
  /** As last committed. */
  transfer: TransferRecord;

  constructor(services: ReconcilerServices, facts: Facts, lease: Lease, transfer: TransferRecord) {
    super(services, facts, lease);
    this.transfer = transfer;
  }

  /** Commits `work`, and the change to the transfer that it returns. `work` gets the cluster as it is under the lock. */
  async record(
    name: string,
    work: (tx: Repositories, cluster: ClusterRecord) => TransferChange | Promise<TransferChange>,
  ): Promise<void> {
    this.transfer = await this.commit(name, async (tx) => {
      const cluster = await tx.clusters.get(this.cluster.id);
      // Teardown removes every placement that it finds, so none may be added or taken away after its request.
      if (cluster.deletionRequestedAt !== null) throw new StaleEpochError(`${cluster.id} is being deleted.`);
      const change = await work(tx, cluster);
      if (change.phase === undefined) return tx.transfers.update(this.transfer.id, change);
      await tx.schedule.requeue(cluster.id);
      const afresh = { message: "", attempts: 0, phaseStartedAt: tx.clock.now() };
      return tx.transfers.update(this.transfer.id, { ...afresh, ...change });
    });
  }

  enter(phase: TransferPhase, message = ""): Promise<void> {
    return this.record(`enter the phase ${phase}`, () => ({ phase, message }));
  }

  /** While it goes back, the message stays the reason for that. */
  async say(message: string): Promise<void> {
    if (message === this.transfer.message || this.transfer.phase === "reverting") return;
    await this.record("report a transfer's progress", () => ({ message }));
  }

  async refuseIfUnwanted(from: Repositories = this.services.store): Promise<void> {
    if (!(await from.transfers.isWanted(this.transfer.id))) throw conflict("It was cancelled.");
  }

  /** Undefined for a restore as a new cluster. */
  source(): Promise<PlacementRecord | undefined> {
    return this.placement(this.transfer.sourcePlacementId);
  }

  async target(): Promise<PlacementRecord> {
    const target = await this.placement(this.transfer.targetPlacementId);
    if (target === undefined) throw new Error("The transfer has no placement to fill.");
    return target;
  }

  async placement(id: string | null): Promise<PlacementRecord | undefined> {
    return (await this.services.store.placements.ofClusters(this.cluster.id)).find((each) => each.id === id);
  }
}
