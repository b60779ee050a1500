import type { StorageRecord } from "@airfield/db";
import { type ConditionReport, describeStorage, type StorageState } from "@airfield/domain";

const reasons: Record<Exclude<StorageState, "ok">, string> = {
  warning: "NearQuota",
  full: "QuotaReached",
  blocked: "WritesBlocked",
  locked: "Locked",
};

/** None while the cluster is well within its quota. */
export function storageCondition(stored: StorageRecord): ConditionReport[] {
  if (stored.state === "ok") return [];
  const status = stored.state === "warning" ? "True" : "False";
  return [{ type: "WithinStorageQuota", status, reason: reasons[stored.state], message: describeStorage(stored) }];
}
