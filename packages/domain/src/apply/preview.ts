import { z } from "zod";

export const previewLimits = {
  /** For all clusters together. It stays under the minute for which most proxies wait. */
  seconds: 50,
  clusters: 100,
  /** Listed, over all clusters. The rest are only counted. */
  objects: 10_000,
  /** Listed for one object. */
  fields: 20,
} as const;

/** What destroys or fails comes first, so that no long list hides it. */
export const changeAction = z.enum(["delete", "replace", "refuse", "keep", "run", "change", "create"]);
export type ChangeAction = z.infer<typeof changeAction>;

export const objectChange = z.object({
  action: changeAction,
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().nullable(),
  name: z.string(),
  fields: z.array(z.string()).describe("The paths that would change. If there are more, the message says so"),
  replaceable: z.boolean().describe("Whether it is refused only for want of a confirmed replacement"),
  message: z.string(),
});
export type ObjectChange = z.infer<typeof objectChange>;

export const clusterPreview = z.object({
  cluster: z.string(),
  unknown: z.string().nullable().describe("Why the cluster could not be asked, or not about every object"),
  unchanged: z.number().int(),
  objects: z.array(objectChange).describe("Deletions, replacements and refusals come first"),
  omitted: z
    .array(z.object({ action: changeAction, count: z.number().int() }))
    .describe("What is left off a list that would be too long"),
});
export type ClusterPreview = z.infer<typeof clusterPreview>;

export function unknownPreview(why: string): Omit<ClusterPreview, "cluster"> {
  return { unknown: why, unchanged: 0, objects: [], omitted: [] };
}
