import { fieldPath, isStorableText, refuseField } from "@airfield/domain";

const depthLimit = 32;

/**
 * Postgres holds neither NUL nor half a surrogate pair, and a schema drops the key `__proto__` without a word.
 * Checking here covers every field of every procedure.
 */
export function refuseUnstorableText(value: unknown, path: PropertyKey[] = []): void {
  if (typeof value === "string" && !isStorableText(value)) {
    throw refuseField(fieldPath(path), "The text holds a NUL character or invalid Unicode. Remove it.");
  }
  if (typeof value !== "object" || value === null) return;
  if (path.length >= depthLimit) throw refuseField(fieldPath(path), `Input may be nested ${depthLimit} deep at most.`);
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (key === "__proto__") throw refuseField(fieldPath(path), '"__proto__" cannot be a key. Remove it.');
    refuseUnstorableText(key, path);
    path.push(key);
    refuseUnstorableText(child, path);
    path.pop();
  }
}
