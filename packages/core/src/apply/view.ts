import type { BundleRecord, Repositories, SetReport } from "@airfield/db";
import {
  type BundleSource,
  type BundleView,
  bundleSetName,
  bundleView,
  heldMessage,
  overallHealth,
  toView,
} from "@airfield/domain";
import { digestOf } from "../resource-version.ts";
import { healthOfSet, type Outlook, outlooksOf } from "./health.ts";

type Reported = Awaited<ReturnType<Repositories["applyJobs"]["setsByCluster"]>>;

type Standing = Omit<BundleView["clusters"][number], "health">;

interface Surroundings {
  reported: Reported;
  outlooks: Map<string, Outlook>;
  suspended: boolean;
}

// Between a change and the worker's first check of it, a cluster's report still describes the revision before.
function standing(bundle: BundleRecord, cluster: string, report: SetReport | undefined): Standing {
  const targeted = bundle.targets.includes(cluster);
  const { name: _, ...known } = report ?? {
    name: "",
    revision: null,
    total: bundle.source.objectCount,
    applied: 0,
    failed: 0,
  };
  const held = heldMessage(bundle);
  if (held !== undefined) return { ...known, cluster, state: "held", message: held };
  if (report?.revision === bundle.revision && (targeted || report.state !== "applied")) {
    return { ...known, cluster, state: report.state, message: report.message };
  }
  const total = targeted ? bundle.source.objectCount : known.total;
  return { ...known, total, applied: 0, failed: 0, cluster, state: targeted ? "applying" : "removing", message: "" };
}

/** Nothing is applied or removed in a cluster that does not run. */
export function heldWhileStopped<Known extends Pick<Standing, "state" | "message">>(
  standing: Known,
  asleep: boolean,
  suspended: boolean,
): Known {
  const { state } = standing;
  if ((state !== "applying" && state !== "removing") || !(suspended || asleep)) return standing;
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

function bundleViewOf(bundle: BundleRecord, { reported, outlooks, suspended }: Surroundings): BundleView {
  const reports = new Map(
    reported.flatMap(({ cluster, sets }) =>
      sets.filter((set) => set.name === bundleSetName(bundle.name)).map((set) => [cluster, set] as const),
    ),
  );
  const clusters = [...new Set([...bundle.targets, ...reports.keys()])].sort().map((cluster) => {
    const [report, outlook] = [reports.get(cluster), outlooks.get(cluster)];
    const known = heldWhileStopped(standing(bundle, cluster, report), outlook?.asleep ?? false, suspended);
    const health = healthOfSet(known.state, report?.revision === bundle.revision ? report : undefined, outlook);
    return { ...known, health };
  });
  return toView(bundleView, {
    ...bundle,
    resourceVersion: bundleVersion(bundle),
    cluster: bundle.clusterName,
    ...contentOf(bundle.source),
    author: { name: bundle.authorName, authorized: bundle.hold === null },
    held: heldMessage(bundle) ?? null,
    deleting: bundle.deletedAt !== null,
    health:
      clusters.length === 0
        ? { state: "unknown", message: "It is in no cluster." }
        : overallHealth(clusters.map(({ cluster, health }) => ({ title: cluster, health }))),
    clusters,
  });
}

/** `unattended` is true while no worker runs. */
export async function bundleViews(
  store: Repositories,
  organizationId: string,
  unattended = false,
): Promise<BundleView[]> {
  const bundles = await store.bundles.ofOrganization(organizationId);
  const reported = await store.applyJobs.setsByCluster(organizationId);
  const outlooks = await outlooksOf(store, { organizationId }, unattended);
  const suspended = (await store.accounts.get(organizationId)).suspension !== null;
  return bundles.map((bundle) => bundleViewOf(bundle, { reported, outlooks, suspended }));
}
