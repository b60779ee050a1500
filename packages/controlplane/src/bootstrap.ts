import { isIPv6 } from "node:net";
import type { JsonObject } from "@airfield/domain";
import { platformUsers, roleGroups } from "./identities.ts";

interface DirectEndpoint {
  address: string;
  port: number;
}

const rbacGroup = "rbac.authorization.k8s.io";
const managed = { "app.kubernetes.io/managed-by": "airfield" };

// What the built-in `view` role leaves out. Named one by one: `nodes/proxy` or `secrets` would be a way to write.
const clusterWideReads: Record<string, string[]> = {
  "": ["nodes", "persistentvolumes"],
  "admissionregistration.k8s.io": ["validatingadmissionpolicies", "validatingadmissionpolicybindings"],
  "apiextensions.k8s.io": ["customresourcedefinitions"],
  "apiregistration.k8s.io": ["apiservices"],
  "events.k8s.io": ["events"],
  "metrics.k8s.io": ["nodes", "pods"],
  "networking.k8s.io": ["ingressclasses"],
  "node.k8s.io": ["runtimeclasses"],
  "scheduling.k8s.io": ["priorityclasses"],
  "storage.k8s.io": ["csidrivers", "csinodes", "storageclasses", "volumeattachments"],
};

/** What Airfield keeps inside every cluster. `endpoint` is the cluster's own port, by which pods reach the API. */
export function bootstrapManifests(endpoint?: DirectEndpoint): JsonObject[] {
  const rules = Object.entries(clusterWideReads).map(([group, resources]) => ({
    apiGroups: [group],
    resources,
    verbs: ["get", "list", "watch"],
  }));
  const viewerRole = "airfield:cluster-viewer";
  return [
    binding("airfield:admins", "cluster-admin", "Group", roleGroups.admin),
    binding("airfield:viewers", "view", "Group", roleGroups.viewer),
    { apiVersion: `${rbacGroup}/v1`, kind: "ClusterRole", metadata: { name: viewerRole, labels: managed }, rules },
    // `view` is empty until the controller manager has filled it from this role, which can be after Ready.
    binding("airfield:basic-viewers", "system:aggregate-to-view", "Group", roleGroups.viewer),
    binding("airfield:cluster-viewers", viewerRole, "Group", roleGroups.viewer),
    binding("airfield:controller-manager", "cluster-admin", "User", platformUsers.controllerManager),
    binding("airfield:kubelet-client", "system:kubelet-api-admin", "User", platformUsers.kubeletClient),
    // Kubernetes refuses a loopback address as an endpoint, and no pod could reach one.
    ...(endpoint === undefined || /^(127\.|::1$)/.test(endpoint.address) ? [] : apiEndpoints(endpoint)),
  ];
}

function binding(name: string, role: string, kind: "Group" | "User", subject: string): JsonObject {
  return {
    apiVersion: `${rbacGroup}/v1`,
    kind: "ClusterRoleBinding",
    metadata: { name, labels: managed },
    roleRef: { apiGroup: rbacGroup, kind: "ClusterRole", name: role },
    subjects: [{ apiGroup: rbacGroup, kind, name: subject }],
  };
}

function apiEndpoints({ address, port }: DirectEndpoint): JsonObject[] {
  const metadata = (labels: JsonObject): JsonObject => ({
    name: "kubernetes",
    namespace: "default",
    labels: { ...managed, ...labels },
  });
  const ports = [{ name: "https", port, protocol: "TCP" }];
  return [
    {
      apiVersion: "v1",
      kind: "Endpoints",
      metadata: metadata({ "endpointslice.kubernetes.io/skip-mirror": "true" }),
      subsets: [{ addresses: [{ ip: address }], ports }],
    },
    {
      apiVersion: "discovery.k8s.io/v1",
      kind: "EndpointSlice",
      metadata: metadata({ "kubernetes.io/service-name": "kubernetes" }),
      addressType: isIPv6(address) ? "IPv6" : "IPv4",
      endpoints: [{ addresses: [address], conditions: { ready: true } }],
      ports,
    },
  ];
}
