import type { ReachedCluster } from "@airfield/db";
import type { BundleState } from "@airfield/domain";
import type { Call } from "../call.ts";
import { askOfChart } from "./ask-of-chart.ts";

/** Refuses a chart that does not render. It is tried for one of its clusters on each Kubernetes version. */
export async function checkChart(
  call: Call,
  bundle: BundleState,
  reach: readonly ReachedCluster[],
  organizationId: string | null,
): Promise<{ objectCount: number; warnings: string[] }> {
  const byVersion = new Map(reach.flatMap(({ id, version, attached }) => (attached ? [[version, id]] : [])));
  const clusterIds = byVersion.size > 0 ? [...byVersion.values()] : [null];
  const checks = await Promise.all(
    clusterIds.map((clusterId) => askOfChart(call, organizationId, "checkChart", { bundle, clusterId })),
  );
  return {
    objectCount: Math.max(...checks.map(({ objectCount }) => objectCount)),
    warnings: [...new Set(checks.flatMap(({ warnings }) => warnings))],
  };
}
