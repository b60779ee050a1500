import type { Repositories } from "@airfield/db";
import { listed, replaceName } from "@airfield/domain";

const namedObjects = 5;

/** A misspelt name would confirm nothing, and say nothing. */
export async function replacementWarnings(
  store: Repositories,
  bundleId: string,
  replace: string[] = [],
): Promise<string[]> {
  const objects = replace.length > 0 ? await store.inventory.objectsOf(bundleId) : [];
  const known = new Set(
    objects.flatMap((object) => [object, { ...object, namespace: object.namespace ?? "default" }].map(replaceName)),
  );
  const unknown = replace.filter((name) => !known.has(name));
  if (unknown.length === 0) return [];
  return [`replace: The bundle has no ${listed(unknown, namedObjects)} in any cluster, so check the name.`];
}
