import type { RegionRecord } from "@airfield/db";
import type { RegionRequests, RequestHandlers } from "@airfield/jobs";
import { managementRbac } from "@airfield/k8s";
import {
  checkRegion,
  probeRegion,
  type ReconcilerServices,
  reapRuntime,
  recheckRuntimeTombstones,
  sweepIntervalMs,
} from "@airfield/reconciler";
import { Lanes } from "../datastores/lanes.ts";
import { repeat } from "../repeat.ts";

export interface RegionWork {
  requestHandlers: Pick<RequestHandlers, keyof RegionRequests>;
  /** Has every cluster with processes or a route in the region looked at soon. */
  resync(regionId: string): void;
  stop(): Promise<void>;
}

export function startRegionWork(services: ReconcilerServices): RegionWork {
  const { store, jobs, runtimes, settings, log, workerName } = services;
  const lanes = new Lanes(log);
  const lastThorough = new Map<string, number>();
  const unsynced = new Set<string>();

  function tend(seen: RegionRecord): void {
    const { id } = seen;
    lanes.run(`check region ${id}`, async () => {
      const thorough = Date.now() - (lastThorough.get(id) ?? 0) >= settings.AIRFIELD_TOMBSTONE_INTERVAL * 1000;
      if (thorough) lastThorough.set(id, Date.now());
      const region = await checkRegion(services, seen, thorough);
      if (region.health.cause !== null) return;
      lanes.run(`reap region ${id}`, () => reapRuntime(services, region));
      if (thorough || seen.health.cause !== null)
        lanes.run(`recheck region ${id}`, () => recheckRuntimeTombstones(services, region));
    });
  }

  /** A region stays noted until a queue has taken its clusters. */
  async function resyncNoted(): Promise<void> {
    for (const regionId of [...unsynced]) {
      const ids = await store.sleepers.withSomethingRunning({ regionId });
      unsynced.delete(regionId);
      if (!(await jobs.enqueue("provision", ...ids))) unsynced.add(regionId);
    }
  }

  jobs.consume("regions", workerName, 1, async (id) => {
    const region = await store.regions.find(id);
    if (region !== undefined) tend(region);
  });
  const loops = [
    repeat("tend regions", settings.AIRFIELD_DATASTORE_CHECK_INTERVAL * 1000, log, async () => {
      const regions = await store.regions.all();
      runtimes.keepOnly(regions.map(({ id }) => id));
      regions.forEach(tend);
    }),
    repeat("resync regions", sweepIntervalMs, log, resyncNoted),
  ];
  return {
    requestHandlers: {
      probeRegion: (input) => probeRegion(services, input),
      renderRegionRbac: async ({ settings, ...account }) => ({ objects: managementRbac(settings, account) }),
    },
    resync: (regionId) => void unsynced.add(regionId),
    async stop() {
      await Promise.all(loops.map((loop) => loop.stop()));
      await lanes.close();
    },
  };
}
