import type { BundleRecord, Repositories } from "@airfield/db";
import {
  type BundleSource,
  type BundleView,
  bundleSetName,
  bundleView,
  heldMessage,
  type SetStatus,
  toView,
} from "@airfield/domain";
import { digestOf } from "../resource-version.ts";

type Reported = Awaited<ReturnType<Repositories["applyJobs"]["setsByCluster"]>>;

type Standing = BundleView["clusters"][number];

// Between a change and the worker's first check of it, a cluster's report still describes the revision before.
function standing(bundle: BundleRecord, cluster: string, report: SetStatus | undefined): Standing {
  const targeted = bundle.targets.includes(cluster);
  const { name: _, ...known } = report ?? {
    name: "",
    revision: null,
    total: bundle.source.objectCount,
    applied: 0,
    failed: 0,
  };
  if (!bundle.authorized) return { ...known, cluster, state: "held", message: heldMessage(bundle) };
  if (report?.revision === bundle.revision && (targeted || report.state !== "applied")) {
    return { ...known, cluster, state: report.state, message: report.message };
  }
  const total = targeted ? bundle.source.objectCount : known.total;
  return { ...known, total, applied: 0, failed: 0, cluster, state: targeted ? "applying" : "removing", message: "" };
}

/** Nothing is applied or removed in a cluster that does not run. */
function heldWhileStopped(standing: Standing, asleep: Set<string>, suspended: boolean): Standing {
  const { cluster, state } = standing;
  if ((state !== "applying" && state !== "removing") || !(suspended || asleep.has(cluster))) return standing;
  const why = suspended ? "The organisation is suspended" : "The cluster is asleep";
  const outcome = state === "applying" ? "applied" : "removed";
  return { ...standing, state: "held", message: `${why}. The objects are ${outcome} when the cluster runs again.` };
}

export function bundleVersion({ id, revision }: BundleRecord): string {
  return digestOf(id, revision);
}

export function contentOf(source: BundleSource): Pick<BundleView, "objects" | "chart" | "hasValues" | "namespace"> {
  const { objectCount, chart, valuesId, namespace } = source;
  return { objects: objectCount, chart, hasValues: valuesId !== null, namespace };
}

function bundleViewOf(bundle: BundleRecord, reported: Reported): BundleView {
  const reports = new Map(
    reported.flatMap(({ cluster, sets }) =>
      sets.filter((set) => set.name === bundleSetName(bundle.name)).map((set) => [cluster, set] as const),
    ),
  );
  const clusters = [...new Set([...bundle.targets, ...reports.keys()])].sort();
  return toView(bundleView, {
    ...bundle,
    resourceVersion: bundleVersion(bundle),
    cluster: bundle.clusterName,
    ...contentOf(bundle.source),
    author: { name: bundle.authorName, authorized: bundle.authorized },
    deleting: bundle.deletedAt !== null,
    clusters: clusters.map((cluster) => standing(bundle, cluster, reports.get(cluster))),
  });
}

export async function bundleViews(store: Repositories, organizationId: string): Promise<BundleView[]> {
  const bundles = await store.bundles.ofOrganization(organizationId);
  const reported = await store.applyJobs.setsByCluster(organizationId);
  const asleep = await store.applyJobs.sleepingClusters(organizationId);
  const suspended = (await store.accounts.get(organizationId)).suspension !== null;
  return bundles
    .map((bundle) => bundleViewOf(bundle, reported))
    .map((view) => ({ ...view, clusters: view.clusters.map((one) => heldWhileStopped(one, asleep, suspended)) }));
}
