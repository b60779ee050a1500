import { isRecord, type JsonObject, type JsonValue, mergePatch, recordsIn } from "@airfield/domain";
import type { KubernetesError } from "@airfield/k8s";
import { appliedEntry, appliedFields, metadataOf } from "./ownership.ts";

type Path = readonly string[];

export const replicasPath = ["spec", "replicas"];

export function valueAt(root: unknown, path: Path): JsonValue | undefined {
  return path.reduce((node, key) => (isRecord(node) ? node[key] : undefined), root) as JsonValue | undefined;
}

/** The merge patch that sets one field. */
export function patchAt(path: Path, value: JsonValue): JsonValue {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}

const asFields = (path: Path): Path => path.map((key) => `f:${key}`);

export function isApplied(live: JsonObject, path: Path): boolean {
  return valueAt(appliedFields(live), asFields(path)) !== undefined;
}

export function managersOf(live: JsonObject, path: Path): string[] {
  return recordsIn(metadataOf(live).managedFields)
    .filter(({ fieldsV1 }) => valueAt(fieldsV1, asFields(path)) !== undefined)
    .map(({ manager }) => String(manager));
}

/** The fields that the server refuses, if nobody wrote any of them: they are defaults that no longer fit. */
export function staleDefaults({ status, causes }: KubernetesError, object: JsonObject, live: JsonObject): Path[] {
  const paths = causes.map(({ field }) => field.split("."));
  const unfitting = causes.every(({ message }) => /may not be (specified|set|used)|only allowed/.test(message));
  const defaulted = (path: Path): boolean =>
    valueAt(live, path) !== undefined && valueAt(object, path) == null && managersOf(live, path).length === 0;
  return status === 422 && unfitting && paths.every(defaulted) ? paths : [];
}

/**
 * The managed fields under which the next apply removes `cleared`, and leaves `released` as they are: an apply removes
 * just those fields that its manager had and no longer states.
 */
export function reassigned(live: JsonObject, { cleared, released }: { cleared: Path[]; released: Path[] }): JsonValue {
  const own = appliedEntry(live);
  const changes = [
    ...cleared.map((path) => patchAt(asFields(path), {})),
    ...released.map((path) => patchAt(asFields(path), null)),
  ];
  const fieldsV1 = changes.reduce(mergePatch, own?.fieldsV1 as unknown) as JsonValue;
  return recordsIn(metadataOf(live).managedFields).map((entry) => (entry === own ? { ...entry, fieldsV1 } : entry));
}
