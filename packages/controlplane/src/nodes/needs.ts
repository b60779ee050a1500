import type { JoinPurpose, JsonObject } from "@airfield/domain";
import { clusterInfoRef, joiningGroup } from "./manifests.ts";

export interface NodeRight {
  /** Completes "a node may not …". */
  action: string;
  review: JsonObject;
}

export interface NodeNeeds {
  objects: (typeof clusterInfoRef)[];
  rights: NodeRight[];
}

const configRefs = ["kubeadm-config", "kubelet-config"].map((name) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  namespace: "kube-system",
  name,
}));

function right(action: string, caller: JsonObject, resourceAttributes: JsonObject): NodeRight {
  const spec = { ...caller, resourceAttributes };
  return { action, review: { apiVersion: "authorization.k8s.io/v1", kind: "SubjectAccessReview", spec } };
}

function reading({ namespace, name }: typeof clusterInfoRef, caller: JsonObject): NodeRight {
  return right(`read ${namespace}/${name}`, caller, { verb: "get", resource: "configmaps", namespace, name });
}

/** What a machine that holds this token relies on, of all that `joinManifests` provides. */
export function nodeNeeds(tokenId: string, purpose: JoinPurpose): NodeNeeds {
  const anonymous = { user: "system:anonymous", groups: ["system:unauthenticated"] };
  const holder = {
    user: `system:bootstrap:${tokenId}`,
    groups: ["system:bootstrappers", joiningGroup, "system:authenticated"],
  };
  const request = { verb: "create", group: "certificates.k8s.io", resource: "certificatesigningrequests" };
  const enrolling = [
    right("ask for a certificate", holder, request),
    right("have its certificate approved", holder, { ...request, subresource: "nodeclient" }),
  ];
  if (purpose === "move") return { objects: [], rights: enrolling };
  return {
    objects: configRefs,
    rights: [
      reading(clusterInfoRef, anonymous),
      ...configRefs.map((ref) => reading(ref, holder)),
      right("look for a node of its name", holder, { verb: "get", resource: "nodes" }),
      ...enrolling,
    ],
  };
}
