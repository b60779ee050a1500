import { type ChangeAction, type ClusterPreview, changeAction, replaceName } from "@airfield/domain";

type Outcome = Omit<ClusterPreview, "cluster">;

export interface PreviewGroup extends Outcome {
  clusters: string[];
}

/** Also those that are left off the list. */
export function countOf({ objects, omitted }: Outcome, wanted: ChangeAction): number {
  const listed = objects.filter(({ action }) => action === wanted).length;
  return listed + (omitted.find(({ action }) => action === wanted)?.count ?? 0);
}

/** A cluster that could not be asked may lose anything, so it comes before those that lose nothing. */
function urgencyOf(outcome: Outcome): number {
  const rank = changeAction.options.findIndex(
    (action) => countOf(outcome, action) > 0 || (action === "refuse" && outcome.unknown !== null),
  );
  return rank < 0 ? changeAction.options.length : rank;
}

/** Clusters in which the same would happen are shown once, and those that lose objects first. */
export function groupPreviews(previews: readonly ClusterPreview[]): PreviewGroup[] {
  const groups = new Map<string, PreviewGroup>();
  for (const { cluster, ...outcome } of previews) {
    const key = JSON.stringify(outcome);
    const group = groups.get(key) ?? { ...outcome, clusters: [] };
    group.clusters.push(cluster);
    groups.set(key, group);
  }
  return [...groups.values()].sort((left, right) => urgencyOf(left) - urgencyOf(right));
}

/** The objects to which `action` would happen, and the clusters in which it would. */
export function tally(previews: readonly Outcome[], action: ChangeAction): { objects: number; clusters: number } {
  const counts = previews.map((preview) => countOf(preview, action));
  return { objects: counts.reduce((sum, count) => sum + count, 0), clusters: counts.filter(Boolean).length };
}

export function destroys(previews: readonly Outcome[]): boolean {
  return previews.some((preview) => countOf(preview, "delete") + countOf(preview, "replace") > 0);
}

/** The names for `replace` of the objects that only a replacement can apply, with those that were confirmed. */
export function replaceable(previews: readonly Outcome[], confirmed: readonly string[]): string[] {
  const refused = previews.flatMap(({ objects }) => objects.filter((object) => object.replaceable).map(replaceName));
  return [...new Set([...refused, ...confirmed])].sort();
}
