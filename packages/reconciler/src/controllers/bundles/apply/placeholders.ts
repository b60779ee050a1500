import { groupOf, isRecord, type JsonObject, type JsonValue } from "@airfield/domain";
import { fieldManager } from "@airfield/k8s";
import { managersOf, valueAt } from "../fields.ts";
import { metadataOf } from "../ownership.ts";

interface Place {
  object: JsonObject;
  live: JsonObject;
  path: string[];
}

type Test = (value: JsonValue, place: Place) => boolean;

const injectionRequest = /^cert-manager\.io\/inject-|^service\.beta\.openshift\.io\/inject-cabundle$/;

const isBlank: Test = (value) => value === null || value === "" || (Array.isArray(value) && value.length === 0);

const awaitsAuthority: Test = (value, { object }) =>
  !Buffer.from(String(value), "base64").includes("-----BEGIN") ||
  Object.keys(metadataOf(object).annotations ?? {}).some((key) => injectionRequest.test(key));

/** The key is sent until it is filled, since a Secret's type may require it. */
function filledBy(mayFill: (manager: string) => boolean): Test {
  return (value, place) =>
    isBlank(value, place) &&
    Boolean(valueAt(place.live, place.path)) &&
    managersOf(place.live, place.path).every((manager) => manager !== fieldManager && mayFill(manager));
}

const webhookFields = { "webhooks.*.clientConfig.caBundle": awaitsAuthority, "webhooks.*.rules": isBlank };
const replicaCount = { "spec.replicas": isBlank };

// A list, and no general rule: a Role's or a NetworkPolicy's empty list means what it says, and must be repaired.
const placeholders: Record<string, Record<string, Test>> = {
  "ClusterRole.rbac.authorization.k8s.io": { rules: (_, { object }) => isRecord(object.aggregationRule) },
  "MutatingWebhookConfiguration.admissionregistration.k8s.io": webhookFields,
  "ValidatingWebhookConfiguration.admissionregistration.k8s.io": webhookFields,
  "CustomResourceDefinition.apiextensions.k8s.io": { "spec.conversion.webhook.clientConfig.caBundle": awaitsAuthority },
  "APIService.apiregistration.k8s.io": { "spec.caBundle": awaitsAuthority },
  "Deployment.apps": replicaCount,
  "StatefulSet.apps": replicaCount,
  "Secret.": { "data.*": filledBy(() => true) },
  // An empty setting may be meant, so what a person types over it is drift.
  "ConfigMap.": { "data.*": filledBy((manager) => !manager.startsWith("kubectl")) },
  "ServiceAccount.": { secrets: isBlank, imagePullSecrets: isBlank },
  "Service.": { "spec.clusterIP": isBlank, "spec.clusterIPs": isBlank, "spec.ports.*.nodePort": (port) => !port },
  "Endpoints.": { subsets: isBlank },
  // An empty class asks for none. Only a missing one is filled in.
  "PersistentVolumeClaim.": { "spec.volumeName": isBlank, "spec.storageClassName": (name) => name === null },
};

function without(node: JsonValue, [step, ...rest]: string[], test: Test, place: Place): JsonValue {
  if (Array.isArray(node) && step === "*") return node.map((item) => without(item, rest, test, place));
  if (!isRecord(node)) return node;
  const entries = Object.entries(node).flatMap(([key, value]) => {
    if (step !== "*" && step !== key) return [[key, value]];
    const here = { ...place, path: [...place.path, key] };
    if (rest.length > 0) return [[key, without(value, rest, test, here)]];
    return test(value, here) ? [] : [[key, value]];
  });
  return Object.fromEntries(entries);
}

/** The object without its placeholders for what a controller fills in, which claim nothing. */
export function claimedPart(object: JsonObject, live: JsonObject = {}): JsonObject {
  const fields = placeholders[`${object.kind}.${groupOf(String(object.apiVersion))}`] ?? {};
  return Object.entries(fields).reduce(
    (claimed, [path, test]) => without(claimed, path.split("."), test, { object, live, path: [] }) as JsonObject,
    object,
  );
}
