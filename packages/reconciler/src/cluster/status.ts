import {
  type ComponentStatus,
  type ConditionReport,
  type Observation,
  type ObservedStatus,
  type Phase,
  stampConditions,
} from "@airfield/domain";
import { datastoreCondition } from "../controllers/datastores/index.ts";
import { storageCondition } from "../controllers/storage/verdict.ts";
import { type StepOutcome, stepStatuses } from "../engine/step.ts";
import { authorityCondition } from "./conditions/authorities.ts";
import { regionCondition } from "./conditions/region.ts";
import { readyCondition, stepConditions } from "./conditions/steps.ts";
import { diagnosisConditions } from "./conditions/webhooks.ts";
import type { ClusterContext } from "./context.ts";
import { upgradeProgress } from "./operations/upgrade.ts";
import { settingsAreToBlame } from "./rollback.ts";
import { grantAccess } from "./steps/access.ts";
import { holdCondition } from "./steps/node-holds.ts";
import { verifyEndpoint } from "./steps/served.ts";
import { provisioning } from "./workflow.ts";

export interface Assessment {
  status: ObservedStatus;
  /** This pass found that the generation cannot start, and the next goes back to the last that could. */
  rollingBack: boolean;
}

function componentsOf({ components }: Observation): ComponentStatus[] {
  return components.map(({ component, wanted, ready, restarts, crash }) => ({
    name: component,
    wanted,
    ready,
    restarts,
    lastLogLines: crash?.logLines ?? [],
  }));
}

function phaseOf(ctx: ClusterContext, required: readonly StepOutcome[], converged: boolean): Phase {
  const { cluster, observation, bundleChanged } = ctx;
  if (converged) return "Ready";
  // A cluster that resumes or wakes starts from nothing, as a new one does.
  const stopped = cluster.status.phase === "Suspended" || cluster.status.preparedGeneration !== undefined;
  if (cluster.firstReadyAt === null || stopped || cluster.status.phase === "Provisioning")
    return observation?.components.some(({ crash }) => crash) ||
      required.some(({ result }) => result.state === "blocked" && result.reason === "NotAnswering")
      ? "Degraded"
      : "Provisioning";
  const serving = observation?.components.some(({ component, ready }) => component === "apiServer" && ready > 0);
  const planned = bundleChanged || cluster.status.phase === "Updating" || upgradeProgress(ctx) !== null;
  return serving && planned && !required.some(({ result }) => result.state === "blocked") ? "Updating" : "Degraded";
}

function specCondition({ cluster, startFailure }: ClusterContext, failed: boolean, applied: boolean): ConditionReport {
  const type = "SpecApplied";
  const earlier = cluster.status.conditions.find((condition) => condition.type === type);
  if (failed && earlier && cluster.status.failedGeneration === cluster.generation) return earlier;
  if (failed) {
    const [reason, outcome] = cluster.lastGoodSpec
      ? ["RolledBack", "The last settings that worked are in effect."]
      : ["CannotStart", "The cluster cannot start with these settings."];
    return { type, status: "False", reason, message: `${startFailure} ${outcome} Correct the spec to try again.` };
  }
  return applied
    ? { type, status: "True", reason: "Applied", message: `Generation ${cluster.generation} is in effect.` }
    : { type, status: "False", reason: "InProgress", message: `Generation ${cluster.generation} is being applied.` };
}

export async function assess(ctx: ClusterContext, outcomes: readonly StepOutcome[]): Promise<Assessment> {
  const { cluster, address, observation, services } = ctx;
  const { status: before, generation } = cluster;
  const placement = await services.store.placements.activeFor(cluster.id);
  const datastore = placement && (await datastoreCondition(services, placement));

  // A tenant can block Airfield's writes inside it, with a webhook for one. That must not cost it its readiness.
  const optional = cluster.firstReadyAt === null ? undefined : grantAccess.name;
  const required = outcomes.filter(({ name }) => name !== optional && provisioning.some((step) => step.name === name));
  const converged = required.every(({ result }) => result.state === "done");
  const served = outcomes.some(({ name, result }) => name === verifyEndpoint.name && result.state === "done");

  const newlyFailed = before.failedGeneration !== generation && settingsAreToBlame(ctx, datastore);
  const stillFailed = before.failedGeneration === generation && (cluster.lastGoodSpec !== null || !converged);
  const failed = newlyFailed || stillFailed;
  const observedGeneration =
    converged && !failed ? generation : Math.min(before.observedGeneration, generation - (failed ? 1 : 0));
  const rollingBack = newlyFailed && cluster.lastGoodSpec !== null;
  const phase = rollingBack ? "Updating" : phaseOf(ctx, required, converged);

  const reports = [
    readyCondition(phase, required),
    specCondition(ctx, failed, observedGeneration === generation),
    ...(datastore ? [datastore] : []),
    ...regionCondition(cluster.region),
    ...stepConditions(ctx, outcomes),
    ...holdCondition(ctx),
    ...storageCondition(await services.store.storage.get(cluster.id)),
    ...diagnosisConditions(await services.store.diagnoses.get(cluster.id), cluster),
    ...authorityCondition(ctx.vault, cluster.name, ctx.now),
  ];
  const status: ObservedStatus = {
    phase,
    observedGeneration,
    failedGeneration: failed ? generation : null,
    version: converged ? ctx.spec.version : before.version,
    upgrade: converged || rollingBack ? null : upgradeProgress(ctx),
    conditions: stampConditions(before.conditions, reports, new Date()),
    steps: stepStatuses(before.steps, outcomes),
    components: observation ? componentsOf(observation) : before.components,
    datastore: placement ? { name: placement.datastore.name, prefix: placement.prefix } : null,
    // Kubeconfigs move to a new name only once it is served.
    endpoint: (served || cluster.firstReadyAt === null ? address?.endpoint : undefined) ?? before.endpoint,
    directEndpoint: address?.directEndpoint ?? before.directEndpoint,
  };
  return { status, rollingBack };
}
