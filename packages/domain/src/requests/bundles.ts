import { z } from "zod";
import { bundleLimits, bundleView, clusterPreview } from "../apply/index.ts";
import { clusterName } from "../spec/metadata.ts";
import { strictFields } from "../spec/zod-issues.ts";
import { previewDigest } from "./clusters.ts";

const chartInput = strictFields({
  archive: z.base64("Give the .tgz file in base64.").optional().describe("The chart's .tgz file, in base64"),
  url: z.string().max(2048).optional().describe("Or an archive's URL, REPOSITORY/CHART, or oci://HOST/PATH"),
  version: z.string().min(1).max(128).optional().describe("A version or a range; by default the newest stable one"),
  username: z.string().max(1024).optional(),
  password: z.string().max(8192).optional().describe("Used for this fetch, and not kept"),
});

export const bundleContentInput = {
  manifest: z.string().optional().describe("Kubernetes objects in YAML or JSON, up to 16 MiB. It is never given back"),
  chart: chartInput.optional().describe("Or a Helm chart"),
  values: z
    .string()
    .optional()
    .describe("The chart's values in YAML. They replace the former ones, and are never given back"),
  namespace: clusterName.optional().describe("For the objects that name none"),
};

export const replaceOption = z
  .array(
    z
      .string()
      .max(400)
      .regex(
        /^[A-Z][A-Za-z0-9]*(\/[^/\s]+){1,2}$/,
        "Write Kind/name or Kind/namespace/name, as in DaemonSet/default/agent.",
      ),
  )
  .max(bundleLimits.objects)
  .optional()
  .describe("Objects that may be deleted and made anew, where an immutable field changes");

export const changedBundle = bundleView.extend({
  clustersGained: z.array(z.string()),
  clustersLost: z.array(z.string()).describe("Its objects are removed from these"),
  consequences: z.array(z.string()).describe("The same, in sentences"),
  previews: z.array(clusterPreview).describe("From a dry run: what would happen in each cluster"),
  previewDigest,
  warnings: z.array(z.string()),
});
export type ChangedBundle = z.infer<typeof changedBundle>;
