import { isRecord, type JsonObject, type NodeFacts } from "@airfield/domain";
import type { TenantApi } from "@airfield/k8s";

export const nodeKind = { apiVersion: "v1", kind: "Node" };

const textLimit = 300;

export function fieldsOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function entriesOf(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

/** A node may say anything of itself, also what Postgres cannot store. */
function textOf(value: unknown): string {
  const text = typeof value === "string" ? value : "";
  return text.slice(0, textLimit).replace(/[\p{Cc}\p{Cs}]/gu, " ");
}

const troubles: Record<string, string> = {
  MemoryPressure: "It is short of memory.",
  DiskPressure: "It is short of disk space.",
  PIDPressure: "It is short of process ids.",
  NetworkUnavailable: "Its network is not set up.",
};

export function factsOf(node: JsonObject): NodeFacts {
  const [metadata, spec, status] = [fieldsOf(node.metadata), fieldsOf(node.spec), fieldsOf(node.status)];
  const [info, capacity] = [fieldsOf(status.nodeInfo), fieldsOf(status.capacity)];
  const condition = (type: string): Record<string, unknown> =>
    entriesOf(status.conditions).find((entry) => entry.type === type) ?? {};
  const ready = condition("Ready").status === "True";
  const address = ["InternalIP", "ExternalIP"]
    .map((type) => entriesOf(status.addresses).find((entry) => entry.type === type))
    .find((entry) => entry !== undefined);
  return {
    name: textOf(metadata.name),
    uid: textOf(metadata.uid),
    ready,
    problems: [
      ...(ready ? [] : [textOf(condition("Ready").message) || "Its kubelet has not reported yet."]),
      ...Object.entries(troubles).flatMap(([type, text]) => (condition(type).status === "True" ? [text] : [])),
    ],
    unschedulable: spec.unschedulable === true,
    kubeletVersion: textOf(info.kubeletVersion),
    address: address ? textOf(address.address) : null,
    system: textOf([info.osImage, info.architecture].filter(Boolean).join(", ")),
    cpu: textOf(capacity.cpu),
    memory: textOf(capacity.memory),
    createdAt: textOf(metadata.creationTimestamp),
  };
}

export async function readNodes(tenant: TenantApi): Promise<NodeFacts[]> {
  return (await tenant.list(nodeKind)).map(factsOf);
}
