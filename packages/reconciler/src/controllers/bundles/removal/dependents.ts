import { isRecord, type JsonObject, recordsIn } from "@airfield/domain";
import { refOf, type TenantApi } from "@airfield/k8s";
import { kindOf } from "../kinds.ts";
import { metadataOf } from "../ownership.ts";
import type { Locator } from "./locator.ts";

// Kubernetes and controllers make these by themselves, with no owner reference to tell by.
const automaticKinds = ["Event", "PodMetrics"];
const automaticObjects = /^(ServiceAccount\/default|ConfigMap\/kube-root-ca\.crt|(Endpoints|Lease)\/.*)$/;
const claimKind = { apiVersion: "v1", kind: "PersistentVolumeClaim" };

export function isAutomatic(object: JsonObject): boolean {
  return automaticObjects.test(`${object.kind}/${refOf(object).name}`);
}

/** A claim that a pod owns is meant to end with it. */
export function isScratch(claim: JsonObject): boolean {
  return recordsIn(metadataOf(claim).ownerReferences).some(({ kind }) => kind === "Pod");
}

async function* inNamespace(api: TenantApi, namespace: string): AsyncGenerator<JsonObject> {
  const listed = new Set<string>();
  for (const apiVersion of await api.apiVersions()) {
    for (const { kind, namespaced } of await api.listableKinds(apiVersion)) {
      const groupKind = kindOf({ apiVersion, kind });
      if (!namespaced || automaticKinds.includes(kind) || listed.has(groupKind)) continue;
      listed.add(groupKind);
      yield* await api.list({ apiVersion, kind, namespace });
    }
  }
}

/** What a namespace, a CRD or a volume holds, and would take along. "unknown" when a CRD serves no version to ask. */
export async function heldBy(
  api: TenantApi,
  live: JsonObject,
): Promise<AsyncIterable<JsonObject> | JsonObject[] | "unknown"> {
  const { spec, status } = live;
  if (live.kind === "Namespace") return inNamespace(api, refOf(live).name);
  if (!isRecord(spec)) return [];
  if (isRecord(spec.claimRef)) {
    const { name, namespace } = spec.claimRef;
    const claim = await api.read({ ...claimKind, name: String(name), namespace: String(namespace) });
    return claim ? [claim] : [];
  }
  if (!isRecord(spec.names)) return [];
  const established = recordsIn(isRecord(status) ? status.conditions : []).find(({ type }) => type === "Established");
  if (established?.status === "False") return [];
  const served = recordsIn(spec.versions).find((version) => version.served);
  return served ? api.list({ apiVersion: `${spec.group}/${served.name}`, kind: String(spec.names.kind) }) : "unknown";
}

async function ancestorsOf(locator: Locator, claim: JsonObject): Promise<unknown[]> {
  const line = [claim];
  for (const object of line) {
    line.push(...(await locator.ownersOf(object)).filter((owner) => !line.includes(owner)));
  }
  return line.slice(1).map((owner) => metadataOf(owner).uid);
}

export interface OwnedClaim {
  claim: JsonObject;
  /** The UIDs of the objects whose deletion would have the garbage collector delete it. */
  ancestors: unknown[];
}

/** Without a namespace, from all of them. */
export async function ownedClaims(locator: Locator, namespace: string | undefined): Promise<OwnedClaim[]> {
  const owned: OwnedClaim[] = [];
  for (const claim of await locator.api.list({ ...claimKind, namespace })) {
    if (metadataOf(claim).deletionTimestamp || isScratch(claim)) continue;
    owned.push({ claim, ancestors: await ancestorsOf(locator, claim) });
  }
  return owned;
}
