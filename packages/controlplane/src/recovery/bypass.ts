import type { JsonObject } from "@airfield/domain";
import { mastersGroup, platformUserPrefix, platformUsers } from "../identities.ts";
import { whilePermitted } from "./permit.ts";

export { permitEntries } from "./permit.ts";

export const bypassName = "airfield.internal/recovery-window";

/** Whom Airfield acts as to see whether a webhook answers. No window lets this user past one. */
export const probeIdentity = { user: `${platformUserPrefix}probe`, group: mastersGroup } as const;

export const systemNamespaces: readonly string[] = ["kube-node-lease", "kube-public", "kube-system"];

const clusterWide = [
  "certificatesigningrequests",
  "nodes",
  "subjectaccessreviews",
  "tokenreviews",
  "volumeattachments",
];

function oneOf(value: string, choices: readonly string[]): string {
  return `${value} in ${JSON.stringify(choices)}`;
}

function inGroup(groups: readonly string[]): string {
  return `has(request.userInfo.groups) && request.userInfo.groups.exists(g, ${oneOf("g", groups)})`;
}

/** A match condition that keeps from a webhook what nodes and the platform need to come back, and nothing else. */
export function bypassCondition(namespaces: readonly string[]): JsonObject {
  const user = "request.userInfo.username";
  const resource = "request.resource.resource";
  const controllers = oneOf(user, [platformUsers.controllerManager, platformUsers.scheduler]);
  const agents = inGroup(namespaces.map((namespace) => `system:serviceaccounts:${namespace}`));
  const exempt = [
    oneOf(user, [platformUsers.admin, platformUsers.apiServer]),
    // The Node authorizer and NodeRestriction already confine a kubelet to its own node and pods.
    `${user}.startsWith("system:node:") && ${inGroup(["system:nodes"])}`,
    `${inGroup(["system:bootstrappers"])} && ${resource} == "certificatesigningrequests"`,
    `${controllers} && ${oneOf(resource, clusterWide)}`,
    // Elsewhere a controller would make users' pods, which the webhook is there to see.
    `${controllers} && has(request.namespace) && ${oneOf("request.namespace", namespaces)}`,
    // A network plugin marks its node, and a webhook may elect a leader before it serves.
    `${agents} && ${oneOf(resource, ["leases", "nodes"])}`,
  ];
  return {
    name: bypassName,
    expression: `!((${exempt.map((clause) => `(${clause})`).join(" || ")}) && ${whilePermitted})`,
  };
}
