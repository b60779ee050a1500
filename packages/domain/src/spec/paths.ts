import { isRecord } from "./json.ts";

/** The value at a path such as `backups.keep`, or undefined where there is none. */
export function valueAt(root: unknown, path: string): unknown {
  return path.split(".").reduce((value, key) => (isRecord(value) ? value[key] : undefined), root);
}

/** A copy of `root` that has `value` at the path. */
export function withValue(root: unknown, path: string, value: unknown): Record<string, unknown> {
  const [key = "", ...inner] = path.split(".");
  const fields = isRecord(root) ? root : {};
  return { ...fields, [key]: inner.length === 0 ? value : withValue(fields[key], inner.join("."), value) };
}
