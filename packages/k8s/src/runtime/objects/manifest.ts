import { keys, namespaceOf } from "../names.ts";
import type { Kind } from "./kinds.ts";

type Strings = Record<string, string>;

export interface Manifest<K extends Kind = Kind> {
  kind: K;
  metadata: {
    name: string;
    namespace?: string;
    labels: Strings;
    annotations?: Strings;
    /** With these, a write fails if the object has changed. */
    uid?: string | undefined;
    resourceVersion?: string | undefined;
  };
  [field: string]: unknown;
}

export function ownLabels(clusterId: string): Strings {
  return { "app.kubernetes.io/managed-by": "airfield", [keys.cluster]: clusterId };
}

export function metadataOf(clusterId: string, name: string, annotations: Strings = {}): Manifest["metadata"] {
  return { name, namespace: namespaceOf(clusterId), labels: ownLabels(clusterId), annotations };
}

export function namespaceLabels(clusterId: string): Strings {
  return { ...ownLabels(clusterId), "pod-security.kubernetes.io/enforce": "restricted" };
}
