import { systemNamespaces } from "@airfield/controlplane";
import type { RecoveryWindowRecord } from "@airfield/db";
import type { JsonObject } from "@airfield/domain";
import { fieldsOf } from "../../../tenant/read-nodes.ts";

/** A network plugin runs on the host's network, and no node is Ready without it. */
function networkNamespaces(daemonSets: JsonObject[]): string[] {
  return daemonSets
    .filter(({ spec }) => fieldsOf(fieldsOf(fieldsOf(spec).template).spec).hostNetwork === true)
    .map(({ metadata }) => String(fieldsOf(metadata).namespace));
}

/** Where controllers get past the webhooks. `homes` are the namespaces of those webhooks' Services. */
export function windowNamespaces(
  window: Pick<RecoveryWindowRecord, "state" | "namespaces" | "extraNamespaces">,
  homes: string[],
  daemonSets: JsonObject[],
): string[] {
  // Otherwise anyone who may make a DaemonSet could add their own namespace to an open window.
  const found = window.state === "open" ? window.namespaces : networkNamespaces(daemonSets);
  return [...new Set([...systemNamespaces, ...window.extraNamespaces, ...homes, ...found])].sort();
}
