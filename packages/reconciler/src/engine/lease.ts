import type { Store } from "@airfield/db";
import { StaleEpochError } from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";

export interface Lease {
  epoch: number;
  /** False once another took over, or once it may have expired: etcd and Kubernetes check no epoch themselves. */
  held(): boolean;
}

/** Runs `work` as the cluster's one writer. Gives `busy` when another is, and `lost` when another took over. */
export async function withLease<Result>(
  { store, settings, workerName, log }: ReconcilerServices,
  clusterId: string,
  work: (lease: Lease) => Promise<Result>,
  leases: Pick<Store["leases"], "acquire" | "extend"> = store.leases,
): Promise<Result | "busy" | "lost"> {
  const seconds = settings.AIRFIELD_LEASE_DURATION;
  let validUntil = Date.now() + seconds * 1000;
  const epoch = await leases.acquire(clusterId, workerName, seconds);
  if (epoch === undefined) return "busy";

  const warn = (error: unknown): void => log.warn({ error, clusterId }, "could not update a lease");
  let renewal = Promise.resolve();
  const renew = async (): Promise<void> => {
    const asked = Date.now();
    validUntil = (await leases.extend(clusterId, epoch, seconds)) ? asked + seconds * 1000 : 0;
  };
  const heartbeat = setInterval(() => (renewal = renewal.then(renew).catch(warn)), (seconds * 1000) / 3);
  try {
    return await work({ epoch, held: () => Date.now() < validUntil });
  } catch (error) {
    if (!(error instanceof StaleEpochError)) throw error;
    log.warn({ error, clusterId }, "gave up a pass whose lease is over");
    return "lost";
  } finally {
    clearInterval(heartbeat);
    // A renewal still on its way would take the lease back.
    await renewal;
    await leases.extend(clusterId, epoch, 0).catch(warn);
  }
}
