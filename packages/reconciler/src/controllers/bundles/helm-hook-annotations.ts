// What Helm's annotations say of an object.
import { type HelmHookEvent, isRecord, type JsonObject } from "@airfield/domain";
import { refOf } from "@airfield/k8s";

type DeletePolicy = "before-hook-creation" | "hook-succeeded" | "hook-failed";

const kindOrder = `PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodDisruptionBudget ServiceAccount
  Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole
  ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment
  HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService MutatingWebhookConfiguration
  ValidatingWebhookConfiguration`.split(/\s+/);
const releaseEvent = /^(pre|post)-(install|upgrade|rollback|delete)$/;
const testEvent = /^test(-success|-failure)?$/;
const holdsData = /^(Namespace|PersistentVolume(Claim)?)$/;

function annotationOf({ metadata }: JsonObject, name: string): string | undefined {
  const value = isRecord(metadata) && isRecord(metadata.annotations) ? metadata.annotations[name] : undefined;
  return typeof value === "string" ? value : undefined;
}

function wordsOf(object: JsonObject, name: string): string[] | undefined {
  return annotationOf(object, name)
    ?.split(",")
    .map((word) => word.trim().toLowerCase());
}

function hasEvent(object: JsonObject, event: RegExp): boolean {
  return (wordsOf(object, "helm.sh/hook") ?? []).some((word) => event.test(word));
}

export function runsAsHelmHook(object: JsonObject): boolean {
  return hasEvent(object, releaseEvent);
}

/** One that is only for `helm test` counts, and is never made. */
export function isHelmHook(object: JsonObject): boolean {
  return runsAsHelmHook(object) || hasEvent(object, testEvent);
}

export function eventAmong(object: JsonObject, events: readonly HelmHookEvent[]): HelmHookEvent | undefined {
  return events.find((event) => wordsOf(object, "helm.sh/hook")?.includes(event));
}

export function isDeletedBy(object: JsonObject, policy: DeletePolicy): boolean {
  if (object.kind === "CustomResourceDefinition") return false;
  // Helm would empty these at each upgrade, which its default policy asks for by accident.
  if (policy === "before-hook-creation" && holdsData.test(String(object.kind))) return false;
  return (wordsOf(object, "helm.sh/hook-delete-policy") ?? ["before-hook-creation"]).includes(policy);
}

function weightOf(object: JsonObject): number {
  const weight = annotationOf(object, "helm.sh/hook-weight") ?? "";
  return /^[+-]?\d+$/.test(weight) ? Number(weight) : 0;
}

function rankOf(kind: string): number {
  return kindOrder.includes(kind) ? kindOrder.indexOf(kind) : kindOrder.length;
}

function byText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}

/** Helm's code puts the name before the kind, though its manual has them the other way round. */
export function inHelmOrder(left: JsonObject, right: JsonObject): number {
  const [ours, theirs] = [refOf(left), refOf(right)];
  return (
    weightOf(left) - weightOf(right) ||
    byText(ours.name, theirs.name) ||
    rankOf(ours.kind) - rankOf(theirs.kind) ||
    byText(ours.kind, theirs.kind)
  );
}
