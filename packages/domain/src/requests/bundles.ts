import { z } from "zod";
import { bundleView } from "../apply/index.ts";
import { previewDigest } from "./clusters.ts";

export const changedBundle = bundleView.extend({
  clustersGained: z.array(z.string()),
  clustersLost: z.array(z.string()).describe("Its objects are removed from these"),
  consequences: z.array(z.string()).describe("The same, in sentences"),
  previewDigest,
  warnings: z.array(z.string()),
});
export type ChangedBundle = z.infer<typeof changedBundle>;
