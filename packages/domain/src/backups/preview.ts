import { z } from "zod";
import { objectTitle } from "../apply/results.ts";

export const previewedObjects = 200;

const previewed = z.object({
  kind: z.string(),
  namespace: z.string().nullable(),
  name: z.string(),
  detail: z.string(),
});
export type PreviewedObject = z.infer<typeof previewed>;

export const restorePreview = z.object({
  returning: z
    .array(previewed)
    .describe(
      `Accounts, tokens, roles and bindings that the backup has and the cluster has not; ${previewedObjects} at most`,
    ),
  returningCount: z.int(),
  pruned: z.array(previewed).describe("What the backup has of bundles that no longer want it. It is removed again."),
  prunedCount: z.int(),
  compared: z.boolean().describe("False when there is no present data to compare with, so that all access is listed"),
});
export type RestorePreview = z.infer<typeof restorePreview>;

export interface PreviewSection {
  heading: string;
  lines: string[];
}

function section(heading: string, objects: PreviewedObject[], count: number): PreviewSection {
  const lines = objects.map((object) => `${objectTitle(object)}${object.detail && `: ${object.detail}`}`);
  return { heading, lines: count > lines.length ? [...lines, `and ${count - lines.length} more`] : lines };
}

export function describeRestorePreview(preview: RestorePreview): PreviewSection[] {
  const { returning, returningCount, pruned, prunedCount, compared } = preview;
  const some = compared ? "This access returns:" : "The backup holds this access:";
  const none = compared ? "No account or binding returns." : "The backup holds only the stock accounts and bindings.";
  return [
    section(returningCount > 0 ? some : none, returning, returningCount),
    ...(prunedCount > 0
      ? [section("Bundles no longer want these, so they are removed again:", pruned, prunedCount)]
      : []),
  ];
}
