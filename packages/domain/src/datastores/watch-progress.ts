import { type DatastoreHealth, versionParts } from "./health.ts";

/**
 * By minor of etcd 3, the patches from the first to the last on which a tenant's API server does without progress
 * requests. The early ones answer them wrongly. The later ones tell their version only to the root role, and an API
 * server that cannot read it assumes the worst.
 */
const withoutProgress: Record<number, [first: number, last: number][]> = {
  4: [
    [0, 30],
    [42, Infinity],
  ],
  5: [
    [0, 12],
    [28, 31],
  ],
  6: [[0, 11]],
};

function reportsProgress(version: string | null): boolean {
  if (version === null) return false;
  const [major, minor, patch] = versionParts(version);
  if (major !== 3) return major > 3;
  return minor >= 4 && !withoutProgress[minor]?.some(([first, last]) => patch >= first && patch <= last);
}

/** The health's `watchProgressSince`, once the store has been seen to run this version. */
export function watchProgressSince(before: DatastoreHealth, version: string | null, now: string): string | undefined {
  return reportsProgress(version) && !reportsProgress(before.version) ? now : before.watchProgressSince;
}

/**
 * Whether a cluster may rely on progress requests: its store has served them ever since the cluster's data came there.
 * So this never turns from no to yes, and neither an upgrade of etcd nor a version that flaps restarts clusters.
 */
export function hasWatchProgress(health: DatastoreHealth, provisionedAt: Date | null): boolean {
  const { version, watchProgressSince: since } = health;
  return (
    reportsProgress(version) && (since === undefined || provisionedAt === null || provisionedAt >= new Date(since))
  );
}
