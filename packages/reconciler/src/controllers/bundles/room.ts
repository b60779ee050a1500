import type { ClusterBundle } from "@airfield/db";
import { belongsToPlatform, bundleLimits, formatBytes } from "@airfield/domain";

export const noRoom = {
  held: `The cluster's older bundles have ${formatBytes(bundleLimits.bytesInCluster)}, which is the limit. Delete some.`,
  heldAs: "failed",
} as const;

/**
 * A reconcile holds all of a cluster's objects in memory. A bundle's own size does not count against it, so that a
 * smaller revision can always take its place. `bundles` are oldest first.
 */
export function bundlesWithoutRoom(bundles: readonly (ClusterBundle & { bytes: number })[]): Set<ClusterBundle> {
  const crowdedOut = new Set<ClusterBundle>();
  let taken = 0;
  for (const bundle of bundles) {
    if (!bundle.attached || belongsToPlatform(bundle)) continue;
    if (taken >= bundleLimits.bytesInCluster) crowdedOut.add(bundle);
    else taken += bundle.bytes;
  }
  return crowdedOut;
}
