import { isRecord, type JsonObject, mergePatch, recordsIn, setAnnotation } from "@airfield/domain";
import { fieldManager, refOf } from "@airfield/k8s";
import type { ApplyContext } from "./context.ts";
import { valueAt } from "./fields.ts";
import { metadataOf } from "./ownership.ts";
import type { ObjectSet } from "./sets.ts";

/** The merge patch that undoes what bundles have set. It is on the object, so that one write stores both. */
const undoAnnotation = "airfield/undo";
const inEveryNamespace = ["v1 ServiceAccount default", "v1 ConfigMap kube-root-ca.crt"];
// The label of bootstrap roles would not do: add-ons carry it too.
const apiServerManagers = /^(kube-apiserver|api-priority-and-fairness-config-producer-v1)$/;

/** Whether Kubernetes makes the object by itself, as it does the system namespaces, roles and classes. */
export function madeByKubernetes(object: JsonObject): boolean {
  const { apiVersion, kind, name } = refOf(object);
  return (
    inEveryNamespace.includes(`${apiVersion} ${kind} ${name}`) ||
    (kind === "Namespace" && /^(default|kube-(system|public|node-lease))$/.test(name)) ||
    recordsIn(metadataOf(object).managedFields).some(
      ({ manager, subresource }) => apiServerManagers.test(String(manager)) && !subresource,
    )
  );
}

function undoOf(live: JsonObject): JsonObject {
  try {
    const undo: unknown = JSON.parse(String(valueAt(live, ["metadata", "annotations", undoAnnotation])));
    return isRecord(undo) ? (undo as JsonObject) : {};
  } catch {
    return {};
  }
}

/** `undo`, with the live value of each field that `stated` is the first to set. */
function extended(undo: unknown, stated: JsonObject, live: unknown): JsonObject {
  const known = isRecord(undo) ? (undo as JsonObject) : {};
  const added = Object.entries(stated).map(([key, value]) => {
    if (isRecord(value)) return [key, extended(known[key], value, valueAt(live, [key]))];
    return [key, key in known ? known[key] : (valueAt(live, [key]) ?? null)];
  });
  return { ...known, ...Object.fromEntries(added) };
}

/** What to apply so that a field which a later revision drops, or `handBack`, gets its earlier value again. */
export function undoable(object: JsonObject, live: JsonObject = {}): JsonObject {
  const { apiVersion: _version, kind: _kind, ...fields } = object;
  const { name: _name, namespace: _namespace, ...metadata } = metadataOf(object);
  const undo = extended(undoOf(live), { ...fields, metadata }, live);
  const note = { metadata: { annotations: { [undoAnnotation]: JSON.stringify(undo) } } };
  return [undo, object, note].reduce(mergePatch, {} as unknown) as JsonObject;
}

/** Takes a bundle's fields off an object that Kubernetes made, in one write. */
export async function handBack(ctx: ApplyContext, set: ObjectSet, live: JsonObject): Promise<void> {
  const { resourceVersion = null, managedFields } = metadataOf(live);
  const others = recordsIn(managedFields).filter(({ manager }) => manager !== fieldManager);
  const undo = undoOf(live);
  const metadata = {
    ...metadataOf(undo),
    annotations: { ...(metadataOf(undo).annotations as JsonObject), [setAnnotation]: null, [undoAnnotation]: null },
    // To the server, an empty list means no change.
    managedFields: others.length > 0 ? others : [{}],
    resourceVersion,
  };
  const api = await ctx.clients.of(set);
  await ctx.beforeWrite(refOf(live));
  await api.patch(refOf(live), "merge", { ...undo, metadata });
}
