import type { Store } from "@airfield/db";
import type { Census } from "@airfield/domain";
import { datastoreViewOf } from "../datastores/read.ts";

/** A census is reused for this many times as long as it took, which bounds Postgres' load whoever scrapes. */
const restFactor = 20;
const longestRestMs = 15_000;

// An operator who declared something lost needs no alert about it, and its name may have gone to another.
const inService = ({ state }: { state: string }): boolean => state !== "lost";

async function takeCensus(store: Store): Promise<Census> {
  return {
    ...(await store.troubles.count(store.clock.now())),
    clusters: await store.clusters.countByPhase(),
    regions: (await store.regions.list())
      .filter(inService)
      .map(({ name, health, clusters, maxClusters }) => ({ name, clusters, maxClusters, healthy: !health.cause })),
    datastores: (await store.datastores.list()).filter(inService).map(datastoreViewOf),
  };
}

/** Callers at the same time share one census. */
export function censusTaker(store: Store): () => Promise<Census> {
  let latest: Promise<Census> | undefined;
  let staleAt = 0;
  return () => {
    const startedAt = performance.now();
    if (latest !== undefined && startedAt < staleAt) return latest;
    staleAt = Number.POSITIVE_INFINITY;
    latest = takeCensus(store).finally(() => {
      staleAt = performance.now() + Math.min(longestRestMs, restFactor * (performance.now() - startedAt));
    });
    return latest;
  };
}
