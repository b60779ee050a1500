import { considerDefragmenting, type ReconcilerServices, runDefragmentation, StorageGuard } from "@airfield/reconciler";
import { Lanes } from "../datastores/lanes.ts";
import { type Repeating, repeat } from "../repeat.ts";

const reactMs = 200;
const roundMs = 2000;
const dutyMs = 8000;

/** One worker guards each store. Another takes over a few seconds after it stops renewing its claim. */
export function startStorageWork(services: ReconcilerServices): Repeating {
  const { store, jobs, settings, log, workerName } = services;
  const lanes = new Lanes(log);
  const guards = new Map<string, StorageGuard>();
  const roundDue = new Set<string>();
  const claim = (id: string, ms: number): Promise<boolean> => jobs.claim(`storage-${id}`, workerName, ms);

  async function shareOut(): Promise<void> {
    const ids = await store.datastores.ids();
    const claims = await Promise.all(ids.map((id) => claim(id, dutyMs)));
    const mine = ids.filter((_, index) => claims[index]);
    for (const [id, guard] of guards) {
      if (mine.includes(id)) continue;
      guard.close();
      guards.delete(id);
    }
    for (const id of mine) {
      if (!guards.has(id)) guards.set(id, new StorageGuard(services, id));
      roundDue.add(id);
    }
  }

  async function tend(id: string, guard: StorageGuard): Promise<void> {
    if (!roundDue.delete(id)) return guard.react();
    await guard.round();
    lanes.run(`measure tenants of ${id}`, () => guard.measure());
  }

  const loops = [
    repeat("share out datastores", roundMs, log, shareOut),
    repeat("guard storage", reactMs, log, async () => {
      for (const [id, guard] of guards) lanes.run(`guard storage of ${id}`, () => tend(id, guard));
    }),
    repeat("consider defragmenting", settings.AIRFIELD_DEFRAGMENT_CHECK_INTERVAL * 1000, log, async () => {
      for (const id of guards.keys())
        lanes.run(`consider defragmenting ${id}`, () => considerDefragmenting(services, id));
    }),
    repeat("defragment", roundMs, log, async () => {
      for (const run of await store.defragmentations.due()) {
        lanes.run(`defragment ${run.datastoreId}`, () => runDefragmentation(services, run));
      }
    }),
  ];
  return {
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
      for (const guard of guards.values()) guard.close();
      await Promise.all([lanes.close(), ...[...guards.keys()].map((id) => claim(id, 0))]);
    },
  };
}
