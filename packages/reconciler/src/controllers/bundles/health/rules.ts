import type { NodeSummary } from "@airfield/db";
import { groupOf, type JsonObject } from "@airfield/domain";
import { type KindRef, refOf } from "@airfield/k8s";
import { isCustom } from "../kinds.ts";
import { conditionOf, listAt, numberAt, textAt } from "../status.ts";
import { awaiting, awaitingController, healthy, type Rule, unhealthy, type Verdict } from "./verdict.ts";
import { workloadRules } from "./workloads.ts";

const beingDeleted: Rule = (live) =>
  textAt(live, "metadata.deletionTimestamp") ? awaiting("its deletion to end, to be made again") : undefined;

const bound: Rule = (live) => {
  const phase = textAt(live, "status.phase");
  if (phase === "Lost") return unhealthy("Its volume is lost.");
  // Many storage classes make a volume only for the first pod that uses the claim, which may never come.
  return phase === "Bound" ? undefined : awaiting("a volume", { patienceMs: Infinity });
};

const balanced: Rule = (live) =>
  textAt(live, "spec.type") === "LoadBalancer" && listAt(live, "status.loadBalancer.ingress").length === 0
    ? awaiting("a load balancer to give it an address")
    : undefined;

const established: Rule = (live) => {
  const clash = conditionOf(live, "NamesAccepted", "False");
  if (clash) return unhealthy("Its names are not accepted.", clash);
  return conditionOf(live, "Established", "True") ? undefined : awaiting("its kind to be served");
};

const available: Rule = (live) => {
  const cause = conditionOf(live, "Available");
  return cause?.status === "True" ? undefined : awaiting("its server to answer", { cause });
};

/** The conventions of kstatus, which most operators follow. A resource that reports nothing is healthy. */
const conventions: Rule = (live) => {
  const [stalled, reconciling] = [conditionOf(live, "Stalled", "True"), conditionOf(live, "Reconciling", "True")];
  const ready = conditionOf(live, "Ready");
  const behind = numberAt(live, "status.observedGeneration", Infinity) < numberAt(live, "metadata.generation");
  if (behind || (stalled ?? ready)?.outdated) return awaitingController;
  if (stalled) return unhealthy("It is stalled.", stalled);
  if (reconciling) return awaiting("its controller to finish", { cause: reconciling });
  return ready && ready.status !== "True" ? awaiting("it to be ready", { cause: ready }) : undefined;
};

const rules: Record<string, readonly Rule[]> = {
  ...workloadRules,
  "PersistentVolumeClaim.": [bound],
  "Service.": [balanced],
  "CustomResourceDefinition.apiextensions.k8s.io": [established],
  "APIService.apiregistration.k8s.io": [available],
};

function rulesFor({ apiVersion, kind }: Omit<KindRef, "namespace">): readonly Rule[] {
  return rules[`${kind}.${groupOf(apiVersion)}`] ?? (isCustom({ apiVersion }) ? [conventions] : []);
}

/** An object of any other kind is healthy by being there, and need not be read. */
export function reportsHealth(kind: Omit<KindRef, "namespace">): boolean {
  return rulesFor(kind).length > 0;
}

export function verdictOn(live: JsonObject, nodes: NodeSummary): Verdict {
  const verdicts = [beingDeleted, ...rulesFor(refOf(live))].map((rule) => rule(live, nodes));
  return verdicts.find((verdict) => verdict !== undefined) ?? healthy;
}
