import { restartedComponents } from "@airfield/controlplane";
import type { ClusterChange, ClusterRecord } from "@airfield/db";
import type { ConditionReport, ObservedStatus } from "@airfield/domain";
import type { ClusterContext } from "./context.ts";

/** A component can answer its probe first and reject its settings after, so a change stays on trial this long. */
const trialMs = 120_000;

/** Whether it is the new settings that keep a component from starting, and not something they did not touch. */
export function settingsAreToBlame(ctx: ClusterContext, datastore: ConditionReport | undefined): boolean {
  const { lastGoodSpec, earlierGoodSpec, spec, status, generation } = ctx.cluster;
  if (ctx.startFailure === undefined || datastore?.status !== "True") return false;
  if (status.observedGeneration < generation) {
    return lastGoodSpec === null || restartedComponents(lastGoodSpec, spec).length > 0;
  }
  const appliedAt = status.conditions.find(({ type }) => type === "SpecApplied")?.lastTransitionTime;
  const onTrial = appliedAt !== undefined && ctx.now.getTime() - Date.parse(appliedAt) < trialMs;
  // A version that has served may have written what the one before cannot read.
  return onTrial && earlierGoodSpec?.version === spec.version && restartedComponents(earlierGoodSpec, spec).length > 0;
}

/** What there is to go back to, once the status is `after`. */
export function goodSpecs(
  { status, spec, lastGoodSpec, earlierGoodSpec }: ClusterRecord,
  after: ObservedStatus,
): ClusterChange {
  if (after.observedGeneration > status.observedGeneration)
    return { lastGoodSpec: spec, earlierGoodSpec: lastGoodSpec ?? undefined };
  return after.observedGeneration < status.observedGeneration ? { lastGoodSpec: earlierGoodSpec ?? undefined } : {};
}
