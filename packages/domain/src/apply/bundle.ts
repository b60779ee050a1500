import { z } from "zod";
import { resourceVersion } from "../resource-version.ts";
import { health } from "./health.ts";
import { setStatus } from "./results.ts";
import { contentView } from "./revisions.ts";

export const bundleLimits = {
  objects: 2000,
  perOrganization: 500,
  revisions: 10,
  /** Of an organisation's revisions and renders together, as they are stored. */
  storedBytes: 1024 ** 3,
} as const;

export const bundleView = z.object({
  id: z.string(),
  name: z.string(),
  resourceVersion,
  revision: z.number().int().describe("Raised by every change"),
  cluster: z.string().nullable().describe("The one cluster that it is attached to"),
  selector: z.record(z.string(), z.string()).nullable().describe("Or the labels that a cluster must have"),
  objects: z.number().int(),
  ...contentView,
  author: z.object({
    name: z.string(),
    authorized: z.boolean().describe("Whether they still have the rights that the bundle is applied with"),
  }),
  deleting: z.boolean(),
  health: health.describe("That of its worst cluster"),
  clusters: z.array(setStatus.omit({ name: true }).extend({ cluster: z.string() })),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
});
export type BundleView = z.infer<typeof bundleView>;

export function bundleSetName(bundleName: string): string {
  return `bundle/${bundleName}`;
}

export function bundleFileContext(fileId: string): string {
  return `bundle/${fileId}/objects`;
}

export function heldMessage(bundle: { name: string; authorName: string; deletedAt: Date | null }): string {
  const command = `airfield bundle ${bundle.deletedAt === null ? "update" : "delete"} ${bundle.name}`;
  return (
    `Its author, ${bundle.authorName}, no longer has the member role, so nothing is applied or removed. ` +
    `Take it over with \`${command}\`.`
  );
}
