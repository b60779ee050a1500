import { z } from "zod";
import { mebibyte } from "../billing/usage.ts";
import { defaultQuotaBytes } from "../datastores/health.ts";

export const storageState = z.enum(["ok", "warning", "full", "blocked"]);
export type StorageState = z.infer<typeof storageState>;

export const storageCause = z.enum(["cluster", "plan", "history"]);
export type StorageCause = z.infer<typeof storageCause>;

export const storageLimits = z.object({
  clusterBytes: z.int().describe("For this cluster's present objects"),
  planBytes: z.int().nullable().describe("For those of all the organisation's clusters"),
  historyBytes: z.int().describe("For this cluster's replaced and deleted versions"),
  graceBytes: z.int().describe("What nodes and controllers may still add to a full cluster"),
});
export type StorageLimits = z.infer<typeof storageLimits>;

export const storageView = z.object({
  state: storageState.describe("When full, growth is refused; when blocked, everything but deletes"),
  cause: storageCause.nullable().describe("The limit that is nearest, unless the state is ok"),
  message: z.string(),
  bytes: z.int().describe("Present keys and values, to within 1 MiB"),
  historyBytes: z.int().describe("Replaced and deleted versions that etcd has not yet compacted"),
  organizationBytes: z.int(),
  limits: storageLimits,
});
export type StorageView = z.infer<typeof storageView>;

export interface StorageUse {
  bytes: number;
  historyBytes: number;
  /** Of the organisation's other clusters. */
  othersBytes: number;
}

export interface StorageVerdict {
  state: StorageState;
  cause: StorageCause | null;
  refusedSince: Date | null;
  /** Bytes and history together, once the refusal was in effect. */
  refusedAtBytes: number | null;
}

export const unrestricted: StorageVerdict = { state: "ok", cause: null, refusedSince: null, refusedAtBytes: null };

// Each state is left a little below where it was entered, so that a cluster on the line does not flap.
const thresholds = { warn: 0.8, calm: 0.75, refuse: 1, lift: 0.95 };
/** Writes that land this soon after a refusal were let through before the rule reached the API server. */
const settlingMs = 10_000;

/** One cluster at all its limits holds under half of its store. */
export function storageLimitsOf(given: {
  settingBytes: number;
  planBytes: number | null;
  storeQuotaBytes: number | null;
}): StorageLimits {
  const { settingBytes, planBytes } = given;
  const eighth = Math.floor(Math.max(given.storeQuotaBytes ?? defaultQuotaBytes, 32 * mebibyte) / 8);
  const clusterBytes = Math.min(settingBytes, eighth);
  const own = Math.min(clusterBytes, planBytes ?? clusterBytes);
  return {
    clusterBytes,
    planBytes,
    historyBytes: Math.min(Math.max(2 * own, 64 * mebibyte), 2 * eighth),
    graceBytes: Math.floor(Math.min(Math.max(own / 4, 16 * mebibyte), eighth / 2)),
  };
}

function nearestLimit(use: StorageUse, limits: StorageLimits): { cause: StorageCause; share: number } {
  const shares = [
    { cause: "cluster", share: use.bytes / limits.clusterBytes },
    { cause: "plan", share: limits.planBytes === null ? 0 : (use.bytes + use.othersBytes) / (limits.planBytes || 1) },
    { cause: "history", share: use.historyBytes / limits.historyBytes },
  ] as const;
  return shares.reduce((nearest, other) => (other.share > nearest.share ? other : nearest));
}

export function judgeStorage(
  use: StorageUse,
  limits: StorageLimits,
  before: StorageVerdict,
  now: Date,
): StorageVerdict {
  const { cause, share } = nearestLimit(use, limits);
  if (share < (before.refusedSince === null ? thresholds.refuse : thresholds.lift)) {
    const near = share >= (before.state === "ok" ? thresholds.warn : thresholds.calm);
    return near ? { ...unrestricted, state: "warning", cause } : unrestricted;
  }
  const held = use.bytes + use.historyBytes;
  const refusedSince = before.refusedSince ?? now;
  const settling = now.getTime() - refusedSince.getTime() < settlingMs;
  const refusedAtBytes = settling ? held : (before.refusedAtBytes ?? held);
  const grace = before.state === "blocked" ? limits.graceBytes / 2 : limits.graceBytes;
  return { state: held > refusedAtBytes + grace ? "blocked" : "full", cause, refusedSince, refusedAtBytes };
}
