import { isDeepStrictEqual } from "node:util";
import { parseDuration } from "@airfield/domain";
import {
  countRequests,
  type IdleCandidate,
  type ReconcilerServices,
  type RequestCounts,
  sleepIdleCluster,
} from "@airfield/reconciler";
import type { Lanes } from "../datastores/lanes.ts";

const longestPauseMs = 300_000;

/** Kept in memory, so that watching writes nothing. A worker that restarts begins the idle time anew. */
interface Watch {
  counts: RequestCounts | undefined;
  quietSince: Date;
  dueAt: number;
}

export function idlenessRound(services: ReconcilerServices, lanes: Lanes): () => Promise<void> {
  let watches = new Map<string, Watch>();

  async function look(cluster: IdleCandidate, watch: Watch): Promise<void> {
    const idleMs = (parseDuration(cluster.idleAfter) ?? Number.POSITIVE_INFINITY) * 1000;
    const counts = await countRequests(services, cluster).catch((error: unknown) => {
      services.log.debug({ error, clusterId: cluster.id }, "requests could not be counted, so the cluster stays awake");
      return undefined;
    });
    if (counts === undefined || !isDeepStrictEqual(counts, watch.counts)) watch.quietSince = new Date();
    watch.counts = counts;
    const leftMs = watch.quietSince.getTime() + idleMs - Date.now();
    const pauseMs = Math.min(longestPauseMs, idleMs / 4);
    watch.dueAt = Date.now() + (leftMs > 0 ? Math.min(leftMs, pauseMs) : pauseMs);
    if (leftMs <= 0) await sleepIdleCluster(services, cluster, watch.quietSince);
  }

  return async () => {
    const clusters = await services.store.sleepers.mayFallIdle();
    const earlier = watches;
    watches = new Map();
    for (const cluster of clusters) {
      const watch = earlier.get(cluster.id) ?? { counts: undefined, quietSince: new Date(), dueAt: 0 };
      watches.set(cluster.id, watch);
      if (watch.dueAt <= Date.now()) lanes.run(`count requests ${cluster.id}`, () => look(cluster, watch));
    }
  };
}
