import { isRecord, type JsonObject, sameJson } from "@airfield/domain";

const serversOwn = new Set(["status", "metadata.managedFields", "metadata.resourceVersion", "metadata.generation"]);
const longestPath = 200;

export function pathOf(parent: string, key: string): string {
  if (!/^[A-Za-z_][\w-]*$/.test(key)) return `${parent}[${JSON.stringify(key)}]`;
  return parent === "" ? key : `${parent}.${key}`;
}

/** With `stated`, `after` is a manifest and not the server's answer, so what it leaves out is no difference. */
function differences(before: unknown, after: unknown, path: string, stated: boolean): string[] {
  if (serversOwn.has(path) || (stated && after === null && before === undefined)) return [];
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    // By position, since the name of an entry is a value.
    return after.flatMap((item, index) => differences(before[index], item, `${path}[${index}]`, stated));
  }
  const [left, right] = [before === undefined ? {} : before, after === undefined ? {} : after];
  if (isRecord(left) && isRecord(right)) {
    const keys = new Set([...Object.keys(right), ...(stated ? [] : Object.keys(left))]);
    const own = (object: Record<string, unknown>, key: string): unknown =>
      Object.hasOwn(object, key) ? object[key] : undefined;
    const inner = [...keys].flatMap((key) => differences(own(left, key), own(right, key), pathOf(path, key), stated));
    // An empty object, such as `emptyDir`, says something by being there.
    const onlyOne = (before === undefined) !== (after === undefined);
    return inner.length === 0 && onlyOne ? [path] : inner;
  }
  return sameJson(before, after) ? [] : [path];
}

/** Where two objects differ. It holds keys, and never a value. */
export function changedPaths(live: JsonObject, after: JsonObject, { stated = false } = {}): string[] {
  const cut = (path: string): string => (path.length > longestPath ? `${path.slice(0, longestPath)}…` : path);
  return differences(live, after, "", stated).map(cut).sort();
}
