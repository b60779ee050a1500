import type { InventoryEntry, NodeSummary, ObjectHealth } from "@airfield/db";
import type { JsonObject } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import { failedForGood, goneForGood } from "../completion.ts";
import { storable, withoutValues } from "../failure.ts";
import { metadataOf } from "../ownership.ts";
import { stampOf } from "../set-stamp.ts";
import { verdictOn } from "./rules.ts";
import { awaiting, awaitingNodes, healthy, unhealthy, type Verdict } from "./verdict.ts";

/** The object, nothing if there is none, or why it could not be read. */
export type Sighting = JsonObject | undefined | KubernetesError;

export interface Circumstances {
  nodes: NodeSummary;
  now: Date;
}

/** As a Deployment's progress deadline is by default. */
const usualPatienceMs = 600_000;

/** Viewers see these words, and a controller may repeat in them what the manifest gave it. */
function quote({ cause }: Verdict, { status: _, ...live }: JsonObject): string {
  const { managedFields: __, ...metadata } = metadataOf(live);
  const words = [cause?.reason, cause?.message].filter(Boolean).join(": ");
  return withoutValues(words, { ...live, metadata }).replace(/\s+/g, " ");
}

function aboutNodes({ count, ready }: NodeSummary): string {
  return count === 0 ? "The cluster has no nodes." : ready === 0 ? "No node is ready." : "";
}

function judge(entry: InventoryEntry, sighting: Sighting, nodes: NodeSummary): Verdict & { words?: string } {
  if (sighting instanceof KubernetesError) {
    return { state: "unknown", message: `It cannot be read (${sighting.reason || `HTTP ${sighting.status}`}).` };
  }
  if (sighting === undefined) {
    if (entry.message === failedForGood) return unhealthy("It has failed.");
    return entry.kind === "Job" || entry.message === goneForGood ? healthy : awaiting("it to be made again");
  }
  const verdict = verdictOn(sighting, nodes);
  return verdict.cause ? { ...verdict, words: quote(verdict, sighting) } : verdict;
}

/** Undefined for one that is healthy, with nothing to remark. `before` is what the last check found. */
export function objectHealth(
  entry: InventoryEntry,
  sighting: Sighting,
  before: ObjectHealth | undefined,
  { nodes, now }: Circumstances,
): ObjectHealth | undefined {
  const stamp = stampOf([entry]);
  const earlier = before?.stamp === stamp ? before : undefined;
  // A Job that failed does not turn out well by being cleaned up.
  if (sighting === undefined && entry.kind === "Job" && earlier?.state === "unhealthy") return earlier;
  const verdict = judge(entry, sighting, nodes);
  if (verdict.message === "") return undefined;

  const waits = verdict.state === "progressing";
  const note = waits && verdict !== awaitingNodes ? aboutNodes(nodes) : "";
  // Without the cluster's own words, which may differ at each retry while nothing moves.
  const step = [verdict.message, note].filter(Boolean).join(" ");
  const since = earlier?.step === step ? earlier.since : now.toISOString();
  const patienceMs = verdict.patienceMs ?? usualPatienceMs;
  const overdue = waits && nodes.count > 0 && now.getTime() - Date.parse(since) >= patienceMs;
  const message = storable([overdue && "It makes no progress.", step, verdict.words].filter(Boolean).join(" "));
  return { set: entry.set, key: entry.key, stamp, state: overdue ? "unhealthy" : verdict.state, message, step, since };
}
