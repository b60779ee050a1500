import type { JoinPurpose } from "@airfield/domain";
import { clusterInfoRef, kubeadmConfigRef, kubeletConfigRef } from "./manifests.ts";

/** A request that changes nothing and reaches no admission webhook, as an access review would. */
export interface NodeNeed {
  /** Completes "a node may not …". */
  action: string;
  method: "GET" | "POST";
  path: string;
  /** Sent without the token. */
  anonymous?: boolean;
  /** Otherwise any answer but a denial will do. */
  mustExist?: boolean;
}

function reading({ namespace, name }: typeof clusterInfoRef): NodeNeed {
  const path = `/api/v1/namespaces/${namespace}/configmaps/${name}`;
  return { action: `read ${namespace}/${name}`, method: "GET", path, mustExist: true };
}

// The API server authorises these as creates, and only then finds that it has no such route.
const request = "/apis/certificates.k8s.io/v1/certificatesigningrequests/airfield-trial";
const enrolling: NodeNeed[] = [
  { action: "ask for a certificate", method: "POST", path: request },
  { action: "have its certificate approved", method: "POST", path: `${request}/nodeclient` },
];

/** What a machine with a token relies on, of all that `joinManifests` provides. */
export const nodeNeeds: Record<JoinPurpose, readonly NodeNeed[]> = {
  move: enrolling,
  join: [
    { ...reading(clusterInfoRef), anonymous: true },
    reading(kubeadmConfigRef),
    reading(kubeletConfigRef),
    { action: "look for a node of its name", method: "GET", path: "/api/v1/nodes/airfield-trial" },
    ...enrolling,
  ],
};
