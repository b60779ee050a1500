import type { JsonObject } from "@airfield/domain";
import { isCustom } from "../kinds.ts";
import { metadataOf } from "../ownership.ts";

interface Kinded {
  apiVersion: string;
  kind: string;
}

const kubernetesOwnFinalizers =
  /^(orphan|foregroundDeletion|kubernetes\.io\/.*-protection|batch\.kubernetes\.io\/.*|customresourcecleanup\..*)$/;

export const removalStages = [
  "policies",
  "resources",
  "webhooks",
  "workloads",
  "bindings",
  "configuration",
  "holders",
] as const;
export type RemovalStage = (typeof removalStages)[number];

/** Nothing later is deleted while one of these is left: it needs, or would fail without, the workloads that serve it. */
export const awaitedStages: readonly RemovalStage[] = ["resources", "webhooks"];

const stageKinds: [RemovalStage, RegExp][] = [
  ["holders", /^(Namespace|CustomResourceDefinition|PersistentVolume)$/],
  ["policies", /^(Mutating|Validating)AdmissionPolicy/],
  ["webhooks", /^(APIService|(Mutating|Validating)WebhookConfiguration)$/],
  ["bindings", /^(Cluster)?RoleBinding$/],
  [
    "configuration",
    /^(ServiceAccount|(Cluster)?Role|ConfigMap|Secret|(Priority|Storage|Runtime)Class|LimitRange|ResourceQuota)$/,
  ],
];

export function finalizersOf(live: JsonObject): string[] {
  const { finalizers } = metadataOf(live);
  return Array.isArray(finalizers) ? finalizers.map(String) : [];
}

/** Whether a controller other than Kubernetes' own must clean up after it. */
export function needsOperator(live: JsonObject): boolean {
  return finalizersOf(live).some((finalizer) => !kubernetesOwnFinalizers.test(finalizer));
}

export function removalStageOf(object: Kinded, live: JsonObject | undefined): RemovalStage {
  if (isCustom(object)) return "resources";
  const stage = stageKinds.find(([, kinds]) => kinds.test(object.kind))?.[0] ?? "workloads";
  // An operator may guard its own accounts and configuration until its workloads are gone, so those stay late.
  const served = stage === "workloads" && /^(Service|Ingress)$/.test(object.kind);
  return served && live !== undefined && needsOperator(live) ? "resources" : stage;
}
