import type { StorageState } from "@airfield/domain";
import type { DenyRule } from "./deny-rule.ts";
import { platformUsers } from "./identities.ts";

const attributes = "request.resourceAttributes";

function isResource(group: string, resources: string[]): string {
  return `(${attributes}.group == "${group}" && ${attributes}.resource in ${JSON.stringify(resources)})`;
}

function isSubresource(resources: string[], subresources: string[]): string {
  return `(${isResource("", resources)} && ${attributes}.subresource in ${JSON.stringify(subresources)})`;
}

const storesNothing = [
  `${attributes}.group in ["authentication.k8s.io", "authorization.k8s.io"]`,
  isSubresource(["serviceaccounts"], ["token"]),
  isSubresource(["pods", "nodes", "services"], ["exec", "attach", "portforward", "proxy"]),
].join(" || ");

/** CEL for a create, update or patch that reaches etcd. */
export const storingRequest: string = `has(${attributes}) && ${attributes}.verb in ["create", "update", "patch"] && !(${storesNothing})`;

// Without a leader nothing collects garbage or empties a namespace, just when room has to be made.
const leadership = `(${isResource("coordination.k8s.io", ["leases"])} && request.user in ${JSON.stringify([
  platformUsers.controllerManager,
  platformUsers.scheduler,
])})`;

const makingRoom = `${isSubresource(["pods"], ["eviction"])} || ${leadership}`;

// An authorizer sees no body, so it cannot tell an update that drops a finalizer from one that grows an object.
const upkeep = [
  `"system:nodes" in request.groups`,
  `request.user == "${platformUsers.scheduler}"`,
  `(${attributes}.verb != "create" && "system:serviceaccounts" in request.groups)`,
  `(${attributes}.verb != "create" && request.user == "${platformUsers.controllerManager}")`,
  isResource("certificates.k8s.io", ["certificatesigningrequests"]),
].join(" || ");

export function storageRules(state: StorageState = "ok"): DenyRule[] {
  if (state === "ok" || state === "warning") return [];
  return [
    {
      name: "storage-quota",
      when: `${storingRequest} && !(${state === "full" ? `${makingRoom} || ${upkeep}` : makingRoom})`,
      reason: "This cluster has reached its storage quota. Deletes still work. See: airfield cluster storage",
    },
  ];
}
