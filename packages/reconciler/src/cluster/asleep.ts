import { type ConditionReport, type ObservedStatus, type Phase, stampConditions } from "@airfield/domain";
import { datastoreCondition } from "../controllers/datastores/index.ts";
import { type StepOutcome, stepStatuses } from "../engine/step.ts";
import { authorityCondition } from "./conditions/authorities.ts";
import { stepConditions } from "./conditions/steps.ts";
import type { ClusterContext } from "./context.ts";
import type { Assessment } from "./status.ts";
import { holdCondition } from "./steps/node-holds.ts";
import { stopControlPlane } from "./steps/stop.ts";
import { wakerCondition } from "./steps/waker.ts";

/** All else about its store is nothing to a sleeping cluster, and would rewrite every one of them at each outage. */
const lossOfData = ["DatastoreLost", "DatastoreReplaced"];

function isStopped({ waker }: ClusterContext, outcomes: readonly StepOutcome[]): boolean {
  const result = outcomes.find(({ name }) => name === stopControlPlane.name)?.result;
  if (result === undefined || result.state === "done") return true;
  // Only the waker is missing.
  return result.state === "waiting" && waker !== undefined && !waker.door && result.message === waker.message;
}

function phaseOf({ cluster: { status, firstReadyAt } }: ClusterContext, stopped: boolean, prepared: boolean): Phase {
  if (status.phase === "Sleeping" || status.phase === "Suspended") return "Sleeping";
  if (firstReadyAt === null) return prepared ? "Sleeping" : "Provisioning";
  return stopped ? "Sleeping" : "Updating";
}

function specCondition({ cluster: { status, generation } }: ClusterContext): ConditionReport[] {
  const settled = status.observedGeneration === generation || status.failedGeneration === generation;
  if (settled) return status.conditions.filter(({ type }) => type === "SpecApplied");
  const message = `Generation ${generation} takes effect when the cluster wakes.`;
  return [{ type: "SpecApplied", status: "False", reason: "Asleep", message }];
}

export async function assessAsleep(ctx: ClusterContext, outcomes: readonly StepOutcome[]): Promise<Assessment> {
  const { cluster, services, address } = ctx;
  const { status: before } = cluster;
  const stopped = isStopped(ctx, outcomes);
  const prepared =
    stopped && outcomes.every(({ name, result }) => name === stopControlPlane.name || result.state === "done");
  const phase = phaseOf(ctx, stopped, prepared);
  const placement = await services.store.placements.activeFor(cluster.id);
  const datastore = placement && (await datastoreCondition(services, placement));
  const [reason, message] =
    phase === "Sleeping" ? ["Asleep", "The cluster is asleep."] : ["FallingAsleep", "The cluster is falling asleep."];
  const reports: ConditionReport[] = [
    { type: "Ready", status: "False", reason, message },
    ...specCondition(ctx),
    ...(datastore && (!prepared || lossOfData.includes(datastore.reason)) ? [datastore] : []),
    ...stepConditions(ctx, outcomes).filter(({ type }) => type === "CertificatesReady"),
    ...wakerCondition(ctx.waker),
    ...holdCondition(ctx),
    ...authorityCondition(ctx.vault, cluster.name, ctx.now),
  ];
  // A kubeconfig must not name an endpoint before its route and its certificate are there.
  const reachable = prepared ? address : undefined;
  const status: ObservedStatus = {
    ...before,
    phase,
    preparedGeneration: prepared ? cluster.generation : (before.preparedGeneration ?? 0),
    upgrade: null,
    conditions: stampConditions(before.conditions, reports, new Date()),
    // Those of a converged pass would only be history, and 10,000 rows would carry it.
    steps: prepared ? [] : stepStatuses(before.steps, outcomes),
    components: [],
    datastore: placement ? { name: placement.datastore.name, prefix: placement.prefix } : null,
    endpoint: reachable?.endpoint ?? before.endpoint,
    directEndpoint: reachable?.directEndpoint ?? before.directEndpoint,
  };
  return { status, rollingBack: false };
}
