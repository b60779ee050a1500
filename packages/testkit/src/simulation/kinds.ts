import { isRecord, type JsonObject } from "@airfield/domain";

export interface Kind {
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

/** Namespaced kinds, and after the bar those that are not. */
const builtIn = {
  v1: "ConfigMap Secret Service ServiceAccount Endpoints Pod Event ResourceQuota LimitRange PersistentVolumeClaim | Namespace Node PersistentVolume",
  "apps/v1": "Deployment DaemonSet StatefulSet ReplicaSet |",
  "batch/v1": "Job CronJob |",
  "policy/v1": "PodDisruptionBudget |",
  "coordination.k8s.io/v1": "Lease |",
  "discovery.k8s.io/v1": "EndpointSlice |",
  "networking.k8s.io/v1": "NetworkPolicy Ingress | IngressClass",
  "rbac.authorization.k8s.io/v1": "Role RoleBinding | ClusterRole ClusterRoleBinding",
  "admissionregistration.k8s.io/v1":
    "| MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
  "apiextensions.k8s.io/v1": "| CustomResourceDefinition",
  "apiregistration.k8s.io/v1": "| APIService",
  "certificates.k8s.io/v1": "| CertificateSigningRequest",
  "flowcontrol.apiserver.k8s.io/v1": "| FlowSchema PriorityLevelConfiguration",
  "scheduling.k8s.io/v1": "| PriorityClass",
  "storage.k8s.io/v1": "| StorageClass",
};

function pluralOf(kind: string): string {
  return `${kind.toLowerCase().replace(/y$/, "ie").replace(/ss$/, "sse").replace(/ts$/, "t")}s`;
}

export const builtInKinds: Kind[] = Object.entries(builtIn).flatMap(([apiVersion, names]) =>
  names
    .split("|")
    .flatMap((part, index) =>
      (part.match(/\w+/g) ?? []).map((kind) => ({ apiVersion, kind, plural: pluralOf(kind), namespaced: index === 0 })),
    ),
);

export function kindsDefinedBy({ spec }: JsonObject): Kind[] {
  if (!isRecord(spec) || !isRecord(spec.names) || !Array.isArray(spec.versions)) return [];
  const names = { kind: String(spec.names.kind), plural: String(spec.names.plural) };
  return spec.versions.flatMap((version) =>
    isRecord(version) && version.served
      ? [{ apiVersion: `${spec.group}/${version.name}`, ...names, namespaced: spec.scope === "Namespaced" }]
      : [],
  );
}
