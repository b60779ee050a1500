import type { InventoryEntry } from "@airfield/db";
import { isRecord, type JsonObject, type JsonValue, recordsIn, setAnnotation } from "@airfield/domain";
import { fieldManager, type KubernetesError } from "@airfield/k8s";

export function metadataOf({ metadata }: JsonObject): JsonObject {
  return isRecord(metadata) ? metadata : {};
}

function appliers(live: JsonObject): JsonObject[] {
  return recordsIn(metadataOf(live).managedFields).filter(({ operation }) => operation === "Apply");
}

/** The server's record of Airfield's last apply. */
export function appliedEntry(live: JsonObject): JsonObject | undefined {
  return appliers(live).find(({ manager }) => manager === fieldManager);
}

export function appliedFields(live: JsonObject): JsonValue | undefined {
  return appliedEntry(live)?.fieldsV1;
}

/**
 * The set that made the object, or undefined when it is the tenant's. The annotation alone proves nothing, since a
 * tenant's copy of an object carries it too. The uid alone would miss an object made just before a crash.
 */
export function makerOf(live: JsonObject, entry: InventoryEntry): string | undefined {
  const { annotations, uid, managedFields } = metadataOf(live);
  const marked = isRecord(annotations) ? annotations[setAnnotation] : undefined;
  const written = recordsIn(managedFields).some(({ manager }) => manager === fieldManager);
  if (typeof marked === "string" && written) return marked;
  return uid === entry.uid ? entry.set : undefined;
}

/**
 * The managers in a conflict that use server-side apply themselves. They claim their fields on purpose and would take
 * them back. Any other write, such as `kubectl edit`, is drift.
 */
export function rivalsIn({ causes }: KubernetesError, live: JsonObject): string[] {
  const managers = appliers(live).map(({ manager }) => JSON.stringify(manager));
  return managers.filter((manager) => causes.some(({ message }) => message.endsWith(`conflict with ${manager}`)));
}
