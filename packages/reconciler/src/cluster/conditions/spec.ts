import type { ClusterLife } from "@airfield/db";
import { type ClusterSpec, type ConditionReport, isRolledBack, specChanges } from "@airfield/domain";
import { specInForce } from "../specs.ts";

const type = "SpecApplied";

export function specCondition(generation: number, observed: number, heldBack: string | undefined): ConditionReport {
  const subject = `Generation ${generation}`;
  if (observed === generation) return { type, status: "True", reason: "Applied", message: `${subject} is in effect.` };
  const message = heldBack ? `${subject} has to wait. ${heldBack}` : `${subject} is being applied.`;
  return { type, status: "False", reason: "InProgress", message };
}

function changedFields(before: ClusterSpec, after: ClusterSpec): string {
  return specChanges(before, after)
    .map(({ field }) => field)
    .join(", ");
}

/** Says which parts of the spec are in force, since the endpoint and more follow it even so. */
export function rolledBackCondition(cluster: ClusterLife, lastError = ""): ConditionReport {
  const { status, generation, spec } = cluster;
  const earlier = status.conditions.find((condition) => condition.type === type);
  if (earlier && isRolledBack(cluster)) return earlier;
  const failure = lastError.replace(/\.?$/, ".");
  const remedy = "Correct the spec to try again.";
  // A change that fails on trial has already become the last good one.
  const lastGoodSpec = status.observedGeneration === generation ? cluster.earlierGoodSpec : cluster.lastGoodSpec;
  if (lastGoodSpec === null) {
    const message = `${failure} The cluster cannot start with these settings. ${remedy}`;
    return { type, status: "False", reason: "CannotStart", message };
  }
  const inForce = specInForce({ ...cluster, lastGoodSpec, status: { ...status, failedGeneration: generation } });
  const followed = changedFields(lastGoodSpec, inForce);
  const rest = `The rest of the spec is in force${followed && `, including the new ${followed}`}.`;
  const message = `${failure} The last settings that worked are in effect for ${changedFields(inForce, spec)}. ${rest} ${remedy}`;
  return { type, status: "False", reason: "RolledBack", message };
}
