import type { InventoryEntry, SetReport } from "@airfield/db";
import { type ConditionReport, isFailure, objectTitle } from "@airfield/domain";
import { awaitedRemoval } from "./awaited-removal.ts";
import { awaitedHelmHook, wayPastRefusal } from "./helm-hook-standing.ts";
import { stampOf } from "./set-stamp.ts";
import type { ObjectSet } from "./sets.ts";

const failureReasons = [
  ["blocked", "WritesBlocked"],
  ["rejected", "Rejected"],
  ["conflict", "Conflict"],
] as const;

/** The objects still to be tried. One that says what it waits for is not, while its set has an object that failed. */
export function underWay(entries: readonly InventoryEntry[]): InventoryEntry[] {
  const failing = new Set(entries.flatMap(({ set, state }) => (isFailure(state) ? set : [])));
  return entries.filter(({ set, state, message }) => state === "pending" && !(message !== "" && failing.has(set)));
}

function statusOf(set: ObjectSet, entries: readonly InventoryEntry[], waitingFor: string): SetReport {
  const failures = entries
    .filter(({ state }) => isFailure(state))
    .sort((left, right) => (left.key < right.key ? -1 : 1));
  const applied = entries.filter(({ state }) => state === "applied").length;
  const counts = {
    total: entries.length,
    applied,
    failed: failures.length,
    ...(set.release?.progress?.attempt && { awaitsHelmHook: true }),
  };
  const base = { name: set.name, revision: set.bundle?.revision ?? null, stamp: stampOf(entries), ...counts };
  if (set.held !== undefined) return { ...base, state: set.heldAs ?? "held", message: set.held };
  const [first] = failures;
  const others = failures.length > 1 ? ` (and ${failures.length - 1} more)` : "";
  const message = first ? `${objectTitle(first)}${others}: ${first.message}${wayPastRefusal(set, first)}` : set.problem;
  // Between two Helm hooks no object is pending.
  if (underWay(entries).length > 0 || (set.release?.progress && first === undefined)) {
    return {
      ...base,
      state: set.bundle?.attached || set.objects.length > 0 ? "applying" : "removing",
      message: message ?? (waitingFor || awaitedHelmHook(entries) || awaitedRemoval(entries) || ""),
    };
  }
  return message === undefined ? { ...base, state: "applied", message: "" } : { ...base, state: "failed", message };
}

export function setStatuses(
  sets: readonly ObjectSet[],
  entries: readonly InventoryEntry[],
  waitingFor = "",
): SetReport[] {
  const bySet = Map.groupBy(entries, ({ set }) => set);
  return sets
    .filter((set) => bySet.has(set.name) || set.bundle?.attached || set.release || set.heldAs)
    .map((set) => statusOf(set, bySet.get(set.name) ?? [], waitingFor));
}

/** Undefined while there is nothing to say yet: work is under way, and none of it has failed. */
export function applyCondition(
  statuses: readonly SetReport[],
  entries: readonly InventoryEntry[],
): ConditionReport | undefined {
  const type = "ManifestsApplied";
  const troubled = statuses.filter(({ state, failed }) => failed > 0 || state === "held" || state === "failed");
  const [first, ...others] = troubled;
  if (first === undefined) {
    if (statuses.some(({ state }) => state !== "applied")) return undefined;
    return { type, status: "True", reason: "Applied", message: "The join settings, add-ons and bundles are in place." };
  }
  const worst = failureReasons.find(([state]) => entries.some((entry) => entry.state === state))?.[1];
  const also = others.length > 0 ? ` Also not in order: ${others.map(({ name }) => name).join(", ")}.` : "";
  return {
    type,
    status: "False",
    reason: worst ?? (first.state === "held" ? "Held" : "NotWorking"),
    message: `${first.name}: ${first.message}${also}`,
  };
}
