import type { ClusterRecord, Repositories } from "@airfield/db";
import { type Logger, type Runtime, StaleEpochError } from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";
import type { Lease } from "./lease.ts";

/** A reconcile without the lease found something to change. */
export class LeaseNeeded extends Error {
  override readonly name = "LeaseNeeded";
}

/** Whether the error ends the whole reconcile, so that no step may swallow it. */
export function interruptsReconcile(error: unknown): boolean {
  return error instanceof LeaseNeeded || error instanceof StaleEpochError;
}

/**
 * One reconcile of one cluster. Every write goes through `commit` or `effect`, which is what lets it start without
 * the lease: taking it is a write too, and a converged cluster should cause none.
 */
export class Context {
  readonly services: ReconcilerServices;
  /** As read when it began. */
  readonly cluster: ClusterRecord;
  readonly log: Logger;
  private readonly lease: Lease | undefined;

  constructor(services: ReconcilerServices, cluster: ClusterRecord, lease: Lease | undefined) {
    this.services = services;
    this.cluster = cluster;
    this.lease = lease;
    this.log = services.log.child({ clusterId: cluster.id });
  }

  /** That of the cluster's region. */
  get runtime(): Runtime {
    return this.services.runtimes.of(this.cluster.region);
  }

  /** Changes something outside Postgres. */
  async effect<Result>(name: string, work: (epoch: number) => Promise<Result>): Promise<Result> {
    if (this.lease === undefined) throw new LeaseNeeded(name);
    if (!this.lease.held()) throw new StaleEpochError(`The lease on ${this.cluster.id} ran out before ${name}.`);
    const result = await work(this.lease.epoch);
    await this.services.afterEffect?.(name, this.cluster.id);
    return result;
  }

  /** A transaction that holds the cluster's row, and only commits while this reconcile's epoch is the newest. */
  commit<Result>(name: string, work: (tx: Repositories) => Promise<Result>): Promise<Result> {
    return this.effect(name, (epoch) =>
      this.services.store.transaction(async (tx) => {
        await tx.leases.fence(this.cluster.id, epoch);
        return work(tx);
      }),
    );
  }
}
