import { isRecord, type JsonObject, objectTitle } from "@airfield/domain";
import { type KindRef, refOf, type TenantApi } from "@airfield/k8s";
import { metadataOf } from "../ownership.ts";

// Kubernetes makes these by itself, with no owner reference to tell by.
const automaticKinds = ["Event", "Endpoints", "PodMetrics"];
const automaticObjects = ["ServiceAccount/default", "ConfigMap/kube-root-ca.crt"];

function recordsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter((item): item is JsonObject => isRecord(item)) : [];
}

async function namespacedKinds(api: TenantApi): Promise<KindRef[]> {
  const groups = recordsIn((await api.json({ path: "/apis" })).groups);
  const versions = groups.flatMap((group) => recordsIn(group.versions).map(({ groupVersion }) => String(groupVersion)));
  const kinds = await Promise.all(["v1", ...versions].map((apiVersion) => api.listableKinds(apiVersion)));
  return kinds.flat().filter(({ kind, namespaced }) => namespaced && !automaticKinds.includes(kind));
}

async function dependentKinds(api: TenantApi, live: JsonObject): Promise<KindRef[]> {
  const { apiVersion, kind, name } = refOf(live);
  if (apiVersion === "v1" && kind === "Namespace") {
    return (await namespacedKinds(api)).map((found) => ({ ...found, namespace: name }));
  }
  if (!apiVersion.startsWith("apiextensions.k8s.io/") || !isRecord(live.spec) || !isRecord(live.spec.names)) return [];
  const served = recordsIn(live.spec.versions).find((version) => version.served);
  return served ? [{ apiVersion: `${live.spec.group}/${served.name}`, kind: String(live.spec.names.kind) }] : [];
}

/** Deleting a namespace or a CRD deletes all that is in it. This names one such object that is still there. */
export async function firstDependent(api: TenantApi, live: JsonObject): Promise<string | undefined> {
  for (const kind of await dependentKinds(api, live)) {
    if ((await api.resourceOf(kind)) === undefined) continue;
    const found = (await api.list(kind)).find((object) => {
      const { name, ownerReferences, deletionTimestamp } = metadataOf(object);
      // In a namespace, an owned object stands or falls with its owner. A custom resource's owner may be anywhere.
      const follows = live.kind === "Namespace" && recordsIn(ownerReferences).length > 0;
      return !deletionTimestamp && !follows && !automaticObjects.includes(`${object.kind}/${name}`);
    });
    if (found) return objectTitle(refOf(found));
  }
  return undefined;
}
