// What a set's status says of its Helm hooks.
import type { InventoryEntry } from "@airfield/db";
import { bundleSetName } from "@airfield/domain";
import type { ObjectSet } from "./sets.ts";

export function skipCommand(cluster: string, { name }: ObjectSet): string {
  return `\`airfield cluster sync ${cluster} --skip-hook ${name.replace(bundleSetName(""), "")}\``;
}

export function awaitedHelmHook(entries: readonly InventoryEntry[]): string | undefined {
  return entries.find(({ helmHook, state, message }) => helmHook && state === "pending" && message !== "")?.message;
}

/** The cluster's own words for refusing a hook name no way out. */
export function wayPastRefusal(set: ObjectSet, failure: InventoryEntry): string {
  const attempt = set.release?.progress?.attempt;
  if (attempt?.key !== failure.key || failure.message.includes("--skip-hook")) return "";
  return ` To go on without this Helm hook, use ${skipCommand("CLUSTER", set)}.`;
}
