import { z } from "zod";
import { mebibyte } from "../billing/usage.ts";
import { defaultQuotaBytes } from "../datastores/health.ts";

export const storageState = z.enum(["ok", "warning", "full", "blocked", "locked"]);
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
  state: storageState.describe(
    "When full, growth is refused; when blocked, everything but deletes; when locked, also certificates of the cluster's CA",
  ),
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
  /** Past this, the datastore itself refuses the cluster's writes for a time, whoever sends them. */
  pauseAtBytes: number | null;
  /** Since the refusal began. */
  pauses: number;
  pausedUntil: Date | null;
}

export const unrestricted: StorageVerdict = {
  state: "ok",
  cause: null,
  refusedSince: null,
  refusedAtBytes: null,
  pauseAtBytes: null,
  pauses: 0,
  pausedUntil: null,
};

// Each state is left a little below where it was entered, so that a cluster on the line does not flap.
const thresholds = { warn: 0.8, calm: 0.75, refuse: 1, lift: 0.95 };
/** Writes that land this soon after a refusal were let through before the rule reached the API server. */
const settlingMs = 10_000;
/** The first pause waits for the rule of a full cluster, and the second for that of a blocked one. */
const lockingPause = 3;

/** Up to the lock, long enough for new rules to arrive and too short to cost a controller its leadership. */
function pauseMs(pauses: number): number {
  return pauses <= lockingPause ? 5000 : 30_000 * 2 ** Math.min(pauses - lockingPause, 3);
}

export function isStoragePaused({ pausedUntil }: Pick<StorageVerdict, "pausedUntil">, now: Date): boolean {
  return pausedUntil !== null && now < pausedUntil;
}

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
  return { cause, ...restrain(use.bytes + use.historyBytes, limits.graceBytes, before, now) };
}

/**
 * Deny rules take a moment to arrive, and `system:masters` skips them. So each time that a refused cluster grows on,
 * the datastore pauses its writes while stricter rules take effect.
 */
function restrain(held: number, grace: number, before: StorageVerdict, now: Date): Omit<StorageVerdict, "cause"> {
  const refusedSince = before.refusedSince ?? now;
  // Room that a compaction has freed is no further grace.
  const freed = Math.max(0, (before.refusedAtBytes ?? held) - held);
  let refusedAtBytes = (before.refusedAtBytes ?? held) - freed;
  let pauseAtBytes =
    before.pauseAtBytes === null ? refusedAtBytes + Math.floor(grace / 2) : before.pauseAtBytes - freed;
  let { pauses } = before;
  let pausedUntil = isStoragePaused(before, now) ? before.pausedUntil : null;
  if (pausedUntil === null && held > pauseAtBytes) pausedUntil = new Date(now.getTime() + pauseMs(++pauses));
  if (pausedUntil !== null) {
    const settling = pauses === 1 && now.getTime() - refusedSince.getTime() < settlingMs;
    if (settling) refusedAtBytes = Math.max(refusedAtBytes, held - Math.floor(grace / 2));
    pauseAtBytes = Math.max(refusedAtBytes + grace, held + Math.floor(grace / 4));
  }
  const blocked = held > refusedAtBytes + (before.state === "blocked" ? grace / 2 : grace);
  const state = pauses >= lockingPause ? "locked" : blocked ? "blocked" : "full";
  return { state, refusedSince, refusedAtBytes, pauseAtBytes, pauses, pausedUntil };
}
