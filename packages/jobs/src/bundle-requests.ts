import type { BundleState, ChartInfo, ClusterPreview } from "@airfield/domain";

export interface BundleRequests {
  /** The file holds a chart's archive, or a `ChartReference` in JSON. */
  storeChart: {
    input: { organizationId: string | null; bundleName: string; fileId: string; holds: "archive" | "reference" };
    output: { contentId: string; chart: ChartInfo };
  };
  /** Renders it for the cluster, or without one for a new cluster's defaults. Refuses with Helm's message. */
  checkChart: {
    input: { bundle: BundleState; clusterId: string | null };
    output: { objectCount: number; warnings: string[] };
  };
  /** It lists at most `listed` objects, and answers with what it has after `withinMs`. */
  previewBundle: {
    input: { bundle: BundleState; clusterId: string; attached: boolean; listed: number; withinMs: number };
    output: Omit<ClusterPreview, "cluster">;
  };
}
