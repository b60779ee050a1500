import type { BundleRecord } from "@airfield/db";
import { type ChangedBundle, listed } from "@airfield/domain";

const mostNamed = 20;

export function namedClusters(clusters: string[]): string {
  return `${clusters.length === 1 ? "cluster" : "clusters"} ${listed(clusters, mostNamed)}`;
}

function targetsOf(name: string, bundles: BundleRecord[]): Set<string> {
  return new Set(bundles.find((bundle) => bundle.name === name)?.targets);
}

/** The clusters that a bundle gains and loses, from its organisation's bundles before and after a change. */
export function changeOfReach(
  name: string,
  before: BundleRecord[],
  after: BundleRecord[],
): Pick<ChangedBundle, "clustersGained" | "clustersLost" | "consequences"> {
  const [had, has] = [targetsOf(name, before), targetsOf(name, after)];
  const clustersGained = [...has].filter((cluster) => !had.has(cluster)).sort();
  const clustersLost = [...had].filter((cluster) => !has.has(cluster)).sort();
  const consequences = [
    ...(clustersLost.length > 0 ? [`Its objects are removed from ${namedClusters(clustersLost)}.`] : []),
    ...(clustersGained.length > 0 ? [`It is newly applied to ${namedClusters(clustersGained)}.`] : []),
  ];
  return { clustersGained, clustersLost, consequences };
}
