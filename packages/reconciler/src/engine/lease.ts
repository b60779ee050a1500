import type { Store } from "@airfield/db";
import { StaleEpochError } from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";

export interface Lease {
  epoch: number;
  /** False once another took over, or once it may have expired: etcd and Kubernetes check no epoch themselves. */
  held(): boolean;
  /** Aborted once a heartbeat has found that another took over. */
  lost: AbortSignal;
}

/** Runs `work` as the subject's one writer. Gives `busy` when another is, and `lost` when another took over. */
export async function withLease<Result>(
  { store, settings, workerName, clock, log }: ReconcilerServices,
  id: string,
  work: (lease: Lease) => Promise<Result>,
  leases: Pick<Store["leases"], "acquire" | "extend"> = store.leases,
): Promise<Result | "busy" | "lost"> {
  const seconds = settings.AIRFIELD_LEASE_DURATION;
  const now = (): number => clock.now().getTime();
  let validUntil = now() + seconds * 1000;
  const epoch = await leases.acquire(id, workerName, seconds);
  if (epoch === undefined) return "busy";

  const [ending, losing] = [new AbortController(), new AbortController()];
  const warn = (error: unknown): void => log.warn({ error, id }, "could not update a lease");
  const beat = async (): Promise<void> => {
    while (!losing.signal.aborted) {
      await clock.sleep((seconds * 1000) / 3, ending.signal);
      if (ending.signal.aborted) return;
      const askedAt = now();
      const kept = await leases.extend(id, epoch, seconds).catch(warn);
      if (kept) validUntil = askedAt + seconds * 1000;
      if (kept === false) losing.abort();
    }
  };
  const heartbeat = beat();
  try {
    return await work({ epoch, held: () => !losing.signal.aborted && now() < validUntil, lost: losing.signal });
  } catch (error) {
    if (!(error instanceof StaleEpochError)) throw error;
    log.warn({ error, id }, "gave up work whose lease is over");
    return "lost";
  } finally {
    ending.abort();
    // A renewal still on its way would take the lease back.
    await heartbeat;
    await leases.extend(id, epoch, 0).catch(warn);
  }
}
