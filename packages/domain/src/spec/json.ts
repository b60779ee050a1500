import { type FieldIssue, fieldPath, maxIssues } from "../errors.ts";
import type { JsonObject } from "../events.ts";
import { quoted } from "./wording.ts";

const maxDepth = 16;
const maxValues = 20_000;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The objects in what should be a list of them. */
export function recordsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter((item): item is JsonObject => isRecord(item)) : [];
}

export function withSortedKeys<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(withSortedKeys) as Value;
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, withSortedKeys(value[key])])) as Value;
}

/** Equality whatever the key order, which Postgres does not keep. */
export function sameJson(left: unknown, right: unknown): boolean {
  return JSON.stringify(withSortedKeys(left)) === JSON.stringify(withSortedKeys(right));
}

/** RFC 7386: objects merge, null removes, anything else replaces. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (patch === undefined) return target;
  if (!isRecord(patch)) return patch;
  const merged = new Map(isRecord(target) ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** Postgres holds neither NUL nor half of a surrogate pair. */
export function isStorableText(text: string): boolean {
  return !text.includes("\0") && text.isWellFormed();
}

/** Finds what could not be stored as it is, or walked safely. Schemas drop a `__proto__` key without a word. */
export function unstorableIssues(root: unknown, rootField: string): FieldIssue[] {
  const issues: FieldIssue[] = [];
  let values = 0;
  const visit = (value: unknown, path: (string | number)[]): void => {
    const refuse = (message: string): void => void issues.push({ field: fieldPath(path), message });
    values += 1;
    if (typeof value === "string" && !isStorableText(value)) {
      refuse("This holds a NUL or half of a Unicode surrogate pair. Remove it.");
    } else if (path.length > maxDepth) {
      refuse(`This is nested more than ${maxDepth} levels deep.`);
    } else if (typeof value === "object" && value !== null) {
      for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
        if (values > maxValues || issues.length > maxIssues) return;
        if (typeof key === "number" || (key !== "__proto__" && isStorableText(key))) visit(child, [...path, key]);
        else refuse(`${quoted(key)} cannot be a key. Remove it.`);
      }
    }
  };
  visit(root, [rootField]);
  return values > maxValues ? [{ field: rootField, message: `This has more than ${maxValues} values.` }] : issues;
}
