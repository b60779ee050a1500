import type { ReachedCluster } from "@airfield/db";
import type { BundleState, ClusterPreview } from "@airfield/domain";
import type { Call } from "../call.ts";

export async function previewsOf(
  call: Call,
  bundle: BundleState,
  reach: readonly ReachedCluster[],
): Promise<ClusterPreview[]> {
  const previews: ClusterPreview[] = [];
  for (const { id, name, version, attached } of reach) {
    const preview =
      version === null
        ? { unknown: "The cluster is not ready yet.", unchanged: 0, objects: [] }
        : await call.jobs.ask("previewBundle", { bundle, clusterId: id, attached });
    previews.push({ cluster: name, ...preview });
  }
  return previews;
}
