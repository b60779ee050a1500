import type { PlacementRecord } from "@airfield/db";
import { conflict, type EntryPages } from "@airfield/domain";
import { ensureIncarnation, readPrefix, readRevision } from "@airfield/etcd";
import { dataLoss } from "../datastores/condition.ts";
import type { ReconcilerServices } from "../ports.ts";
import { onStore, unavailable } from "./failure.ts";

export interface Snapshot {
  revision: number;
  /** Reads nothing until it is iterated. */
  pages: EntryPages;
}

/** A placement's data as it is now. An empty prefix on a wiped store must never pass for that. */
export async function snapshotOf(services: ReconcilerServices, placement: PlacementRecord): Promise<Snapshot> {
  const { datastore, prefix } = placement;
  const refuseLoss = (incarnation: string | null): void => {
    const loss = dataLoss(placement, incarnation);
    if (loss !== undefined) throw conflict(loss);
  };
  refuseLoss(null);
  return onStore(services, datastore, async (admin) => {
    const revision = await readRevision(admin);
    refuseLoss(await ensureIncarnation(admin));
    async function* pages(): EntryPages {
      try {
        yield* readPrefix(admin, prefix, revision);
      } catch (error) {
        throw unavailable(datastore, error);
      }
    }
    return { revision, pages: pages() };
  });
}
