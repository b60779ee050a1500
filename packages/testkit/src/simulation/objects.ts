import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { type Clock, groupOf, isRecord, type JsonObject, mergePatch, recordsIn, sameJson } from "@airfield/domain";
import { fieldManager, type KindRef, KubernetesError, type ObjectRef, refOf, type WatchEvent } from "@airfield/k8s";
import { builtInKinds, type Kind, kindsDefinedBy } from "./kinds.ts";

const definitions = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };

const collectionOf = ({ apiVersion, kind }: KindRef): string => `${groupOf(apiVersion)} ${kind}`;
const nameOf = ({ namespace, name }: ObjectRef): string => `${namespace ?? ""}/${name}`;
export const metadataOf = ({ metadata }: JsonObject): JsonObject => (isRecord(metadata) ? metadata : {});

function hasFinalizers(object: JsonObject): boolean {
  const { finalizers } = metadataOf(object);
  return Array.isArray(finalizers) && finalizers.length > 0;
}

/** The merge patch that takes away what `before` states and `after` does not. */
function removals(before: JsonObject, after: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(before).map(([key, value]) => {
      const now = after[key];
      return [key, isRecord(value) && isRecord(now) ? removals(value, now) : (now ?? null)];
    }),
  );
}

function withSecretData({ stringData, ...object }: JsonObject): JsonObject {
  if (!isRecord(stringData)) return object;
  const data = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(String(text)).toString("base64")]);
  return mergePatch(object, { data: Object.fromEntries(data) }) as JsonObject;
}

/** One tenant's objects. There is no validation, admission, authorisation or controller, and one field manager. */
export class TenantObjects extends EventEmitter<{ change: [WatchEvent] }> {
  private readonly clock: Clock;
  private readonly collections = new Map<string, Map<string, JsonObject>>();
  private readonly applied = new Map<string, JsonObject>();
  private revision = 1;

  constructor(clock: Clock) {
    super();
    this.setMaxListeners(0);
    this.clock = clock;
    for (const name of ["default", "kube-system", "kube-public", "kube-node-lease"]) {
      this.put({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
    }
  }

  kinds(): Kind[] {
    return [...builtInKinds, ...this.list(definitions).flatMap(kindsDefinedBy)];
  }

  get(ref: ObjectRef): JsonObject | undefined {
    return this.collections.get(collectionOf(ref))?.get(nameOf(ref));
  }

  list(ref: KindRef): JsonObject[] {
    const all = [...(this.collections.get(collectionOf(ref))?.values() ?? [])];
    return all.filter((object) => ref.namespace === undefined || refOf(object).namespace === ref.namespace);
  }

  /** Creates the object, or replaces it. */
  put(given: JsonObject): JsonObject {
    const ref = refOf(given);
    const before = this.get(ref);
    const born = { uid: randomUUID(), creationTimestamp: this.clock.now().toISOString(), resourceVersion: "0" };
    const { uid, creationTimestamp, resourceVersion } = before ? metadataOf(before) : born;
    const object = mergePatch(withSecretData(given), { metadata: { uid, creationTimestamp, resourceVersion } });
    if (before && sameJson(before, object)) return before;
    const stored = mergePatch(object, { metadata: { resourceVersion: String(++this.revision) } }) as JsonObject;
    const collection = this.collections.get(collectionOf(ref)) ?? new Map<string, JsonObject>();
    this.collections.set(collectionOf(ref), collection.set(nameOf(ref), stored));
    this.emit("change", { type: before ? "MODIFIED" : "ADDED", object: stored });
    if (metadataOf(stored).deletionTimestamp && !hasFinalizers(stored)) this.delete(ref);
    return stored;
  }

  patch(ref: ObjectRef, patch: JsonObject): JsonObject {
    const live = this.get(ref);
    if (live === undefined) throw missing(ref);
    return this.put(mergePatch(live, patch) as JsonObject);
  }

  /** Server-side apply, by Airfield. */
  apply(object: JsonObject): JsonObject {
    const ref = refOf(object);
    const live = this.get(ref);
    const stated = (field: string): boolean => field in metadataOf(object);
    const differs = (field: string): boolean => metadataOf(object)[field] !== metadataOf(live ?? {})[field];
    if ((stated("uid") && differs("uid")) || (live && stated("resourceVersion") && differs("resourceVersion"))) {
      throw new KubernetesError(409, "Conflict", `${ref.kind} "${ref.name}" has been modified`);
    }
    const earlier = live && this.applied.get(String(metadataOf(live).uid));
    const managedFields = [{ manager: fieldManager, operation: "Apply", fieldsV1: {} }];
    const merged = [removals(earlier ?? {}, object), object, { metadata: { managedFields } }].reduce(
      mergePatch,
      live ?? {},
    );
    const stored = this.put(merged as JsonObject);
    this.applied.set(String(metadataOf(stored).uid), object);
    return stored;
  }

  /** Says whether it was there. Finalizers hold it back, and it takes along what it owns, holds or defines. */
  delete(ref: ObjectRef): boolean {
    const object = this.get(ref);
    if (object === undefined) return false;
    if (hasFinalizers(object)) {
      const { deletionTimestamp = this.clock.now().toISOString() } = metadataOf(object);
      this.patch(ref, { metadata: { deletionTimestamp } });
      return true;
    }
    this.collections.get(collectionOf(ref))?.delete(nameOf(ref));
    this.emit("change", { type: "DELETED", object });
    for (const each of this.dependentsOf(object)) this.delete(refOf(each));
    return true;
  }

  private dependentsOf(object: JsonObject): JsonObject[] {
    const { name, uid } = metadataOf(object);
    if (object.kind === definitions.kind) return kindsDefinedBy(object).flatMap((kind) => this.list(kind));
    return [...this.collections.values()]
      .flatMap((collection) => [...collection.values()])
      .filter((each) => {
        const { namespace, ownerReferences } = metadataOf(each);
        const owned = recordsIn(ownerReferences).some((owner) => owner.uid === uid);
        return owned || (object.kind === "Namespace" && namespace === name);
      });
  }
}

export function missing({ kind, name }: Pick<ObjectRef, "kind" | "name">): KubernetesError {
  return new KubernetesError(404, "NotFound", `${kind} "${name}" not found`);
}
