import { AirfieldError, orNotFound, type UpgradeEvidence } from "@airfield/domain";
import { KubernetesError, samplesOf } from "@airfield/k8s";
import type { ReconcilerServices } from "../ports.ts";
import { withTenant } from "./open.ts";
import { readNodes } from "./read-nodes.ts";

function deprecatedApis(metrics: string): UpgradeEvidence["deprecatedApis"] {
  return samplesOf(metrics, "apiserver_requested_deprecated_apis").flatMap(({ labels }) => {
    const { group, version, resource, removed_release: removedIn } = labels;
    return removedIn ? [{ api: `${[group, version].filter(Boolean).join("/")} ${resource}`, removedIn }] : [];
  });
}

export async function gatherUpgradeEvidence(services: ReconcilerServices, clusterId: string): Promise<UpgradeEvidence> {
  const cluster = orNotFound(await services.store.clusters.find(clusterId), "cluster with the id", clusterId);
  // Each replica counts for itself. The router deals connections out in turn, but to other clients as well.
  const reads = Array.from({ length: 2 * cluster.spec.replicas - 1 }, () =>
    withTenant(services, clusterId, (tenant) => tenant.text({ path: "/metrics" })),
  );
  try {
    const [nodes, ...metrics] = await Promise.all([withTenant(services, clusterId, readNodes), ...reads]);
    return {
      nodes: nodes.map(({ name, kubeletVersion, ready }) => ({ name, kubeletVersion, ready })),
      deprecatedApis: [...new Map(metrics.flatMap(deprecatedApis).map((use) => [use.api, use])).values()],
    };
  } catch (error) {
    if (!(error instanceof KubernetesError)) throw error;
    throw new AirfieldError("unavailable", `Its API server failed: ${error.message}.`);
  }
}
