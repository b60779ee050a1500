import { mebibyte } from "../billing/usage.ts";
import { formatBytes } from "../datastores/health.ts";
import type { StorageCause, StorageState, StorageVerdict } from "./quota.ts";

const causes: Record<StorageCause, { limit: string; remedy: string }> = {
  cluster: { limit: "its storage quota", remedy: "Delete objects that you no longer need." },
  plan: {
    limit: "the storage quota of its organisation's plan",
    remedy: "Delete objects in any of its clusters, or ask the operator for a larger plan.",
  },
  history: {
    limit: "its storage quota for replaced and deleted versions",
    remedy: "Find what keeps rewriting objects. The room comes back when etcd compacts, usually within 10 minutes.",
  },
};

const effects: Record<Exclude<StorageState, "ok">, string> = {
  warning: "At the quota, creates and updates are refused.",
  full: "Creates and updates are refused; deletes and nodes still work.",
  blocked: "It kept growing, so every write but deletes is refused, also to nodes and controllers.",
  locked:
    "It grew in spite of every refusal, so nodes and other certificates of its CA are turned away. Deletes with a kubeconfig from Airfield still work.",
};

/** Without figures, so that it changes only with the state. */
export function describeStorage({ state, cause, pausedUntil }: StorageVerdict): string {
  if (state === "ok" || cause === null) return "The cluster is within its storage quota.";
  const { limit, remedy } = causes[cause];
  const pause = pausedUntil ? ` Until ${pausedUntil.toISOString()}, all writes are paused, deletes too.` : "";
  return `The cluster ${state === "warning" ? "is near" : "has reached"} ${limit}. ${effects[state]} ${remedy}${pause}`;
}

/** Sizes are only stored to within 1 MiB. */
export function describeStoredBytes(bytes: number): string {
  return bytes < mebibyte ? "under 1 MiB" : formatBytes(bytes);
}

/** Files are counted to the byte. */
export function describeFileShare(bytes: number, limitBytes: number): string {
  return `${formatBytes(bytes)} of ${formatBytes(limitBytes)}`;
}

export function describeShare(bytes: number, limitBytes: number): string {
  return `${describeStoredBytes(bytes)} of ${formatBytes(limitBytes)}`;
}
