import { z } from "zod";

export const objectChange = z.object({
  action: z.enum(["create", "change", "replace", "delete", "keep", "run", "refuse"]),
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().nullable(),
  name: z.string(),
  fields: z.array(z.string()).describe("The paths that would change"),
  message: z.string(),
});
export type ObjectChange = z.infer<typeof objectChange>;

export const clusterPreview = z.object({
  cluster: z.string(),
  unknown: z.string().nullable().describe("Why the cluster could not be asked"),
  unchanged: z.number().int(),
  objects: z.array(objectChange),
});
export type ClusterPreview = z.infer<typeof clusterPreview>;
