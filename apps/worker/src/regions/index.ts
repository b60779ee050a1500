import type { RegionRecord } from "@airfield/db";
import { type ReconcilerServices, reapRuntime, recheckRuntimeTombstones } from "@airfield/reconciler";
import { Lanes } from "../datastores/lanes.ts";
import { repeat } from "../repeat.ts";

export interface RegionWork {
  stop(): Promise<void>;
}

export function startRegionWork(services: ReconcilerServices): RegionWork {
  const { store, jobs, runtimes, settings, log, workerName } = services;
  const lanes = new Lanes(log);
  const lastThorough = new Map<string, number>();

  function tend(region: RegionRecord): void {
    lanes.run(`tend region ${region.id}`, async () => {
      await reapRuntime(services, region);
      if (Date.now() - (lastThorough.get(region.id) ?? 0) < settings.AIRFIELD_TOMBSTONE_INTERVAL * 1000) return;
      lastThorough.set(region.id, Date.now());
      await recheckRuntimeTombstones(services, region);
    });
  }

  jobs.consume("regions", workerName, 1, async (id) => {
    const region = await store.regions.find(id);
    if (region !== undefined) tend(region);
  });
  const loop = repeat("tend regions", settings.AIRFIELD_DATASTORE_CHECK_INTERVAL * 1000, log, async () => {
    const regions = await store.regions.all();
    runtimes.keepOnly(regions.map(({ id }) => id));
    regions.forEach(tend);
  });
  return {
    async stop() {
      await loop.stop();
      await lanes.close();
    },
  };
}
