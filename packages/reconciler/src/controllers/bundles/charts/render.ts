import type { ClusterRecord, ReleaseRecord } from "@airfield/db";
import {
  type BundleSource,
  type BundleState,
  type ClusterFacts,
  factsOf,
  type JsonObject,
  withFacts,
} from "@airfield/domain";
import { type Render, renderChart } from "@airfield/helm";
import type { TenantApi } from "@airfield/k8s";
import { openBundleFile } from "../../../changes/bundle-files.ts";
import { renderRecordOf } from "../../../changes/renders.ts";
import type { ReconcilerServices } from "../../../ports.ts";

/** A cluster that has not run yet, or is only imagined, may lack the rest. */
export type RenderedCluster = Pick<ClusterRecord, "name" | "spec"> &
  Partial<Pick<ClusterRecord, "organizationId" | "lastGoodSpec" | "status">>;

export interface RenderTarget {
  cluster: RenderedCluster;
  bundle: Pick<BundleState, "name" | "source" | "authorId">;
  /** With the author's rights. Without it the chart is rendered as for a first install, and looks nothing up. */
  api?: TenantApi | undefined;
  release?: ReleaseRecord | undefined;
  signal?: AbortSignal | undefined;
}

/** By the spec and version that run, never by ones still to come. */
export function factsOfCluster({ name, spec, lastGoodSpec, status }: RenderedCluster): ClusterFacts {
  const endpoint = status?.endpoint ?? `https://${name}.invalid`;
  return factsOf({ name, spec: lastGoodSpec ?? spec, version: status?.version ?? spec.version, endpoint });
}

export async function valuesOf(services: ReconcilerServices, { valuesId }: BundleSource): Promise<JsonObject> {
  return valuesId === null ? {} : JSON.parse(String(await openBundleFile(services, valuesId)));
}

/** Once a bundle is installed, each render is an upgrade, as it would be with Helm. */
export function nextHelmRevision(release: ReleaseRecord | undefined): number {
  if ((release?.installedRevision ?? null) === null) return 1;
  return (renderRecordOf(release).stored?.revision ?? 1) + 1;
}

/** Stores nothing. Throws `ChartError` when the chart is at fault, and `KubernetesError` when the cluster is. */
export async function renderFor(services: ReconcilerServices, target: RenderTarget): Promise<Render> {
  const { cluster, bundle, api, release, signal } = target;
  const { contentId, namespace } = bundle.source;
  if (contentId === null) throw new Error("A chart that has no archive cannot be rendered.");
  const facts = factsOfCluster(cluster);
  return renderChart({
    owner: cluster.organizationId ?? bundle.authorId,
    archive: await openBundleFile(services, contentId),
    values: withFacts(await valuesOf(services, bundle.source), facts),
    release: { name: bundle.name, namespace: namespace ?? "default", revision: api ? nextHelmRevision(release) : 1 },
    version: String(facts.version),
    api,
    signal,
  });
}
