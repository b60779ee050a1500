import type { JsonObject } from "@airfield/domain";

/** Held by the certificates with which Airfield applies bundles in their authors' names. It grants nothing. */
export const bundleApplierGroup = "airfield:bundle-appliers";

const bundleFlow = "airfield-bundles";

/** Kubernetes' own flow schemas for the control plane and its probes, and the one below. */
const platformFlows = new Set([
  "exempt",
  "probes",
  "system-leader-election",
  "workload-leader-election",
  "endpoint-controller",
  "kube-controller-manager",
  "kube-scheduler",
  "kube-system-service-accounts",
  bundleFlow,
]);

export function isPlatformFlow(flowSchema: string): boolean {
  return platformFlows.has(flowSchema);
}

/** Counts the looks for drift apart from their author's own requests, or they would keep the cluster awake. */
export const bundleFlowSchema: JsonObject = {
  apiVersion: "flowcontrol.apiserver.k8s.io/v1",
  kind: "FlowSchema",
  metadata: { name: bundleFlow },
  spec: {
    matchingPrecedence: 1000,
    priorityLevelConfiguration: { name: "global-default" },
    distinguisherMethod: { type: "ByUser" },
    rules: [
      {
        subjects: [{ kind: "Group", group: { name: bundleApplierGroup } }],
        resourceRules: [{ verbs: ["*"], apiGroups: ["*"], resources: ["*"], clusterScope: true, namespaces: ["*"] }],
        nonResourceRules: [{ verbs: ["*"], nonResourceURLs: ["*"] }],
      },
    ],
  },
};
