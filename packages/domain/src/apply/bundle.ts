import { z } from "zod";
import { resourceVersion } from "../resource-version.ts";
import { health } from "./health.ts";
import { setStatus } from "./results.ts";
import { contentView } from "./revisions.ts";

export const bundleLimits = {
  objects: 2000,
  perOrganization: 500,
  revisions: 10,
  /** Of an organisation's revisions together, as they are stored. */
  storedBytes: 1024 ** 3,
  /** Of one cluster's bundles together, as JSON. */
  bytesInCluster: 64 * 1024 ** 2,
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
  held: z.string().nullable().describe("If they have not: why, and how to take it over"),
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

export type BundleHold = "removed" | "demoted" | "key_revoked";

interface Authored {
  name: string;
  authorName: string;
  deletedAt: Date | null;
  hold: BundleHold | null;
}

const holdCauses: Record<BundleHold, (author: string) => string> = {
  removed: (author) => `Its author, ${author}, is no longer in the organisation`,
  demoted: (author) => `Its author, ${author}, is a viewer now`,
  key_revoked: (author) => `Its author, the API key ${author.replace("apikey:", "")}, was revoked`,
};

/** Undefined while the author has the rights that the bundle is applied with. */
export function heldMessage({ name, authorName, deletedAt, hold }: Authored): string | undefined {
  if (hold === null) return undefined;
  const command = `airfield bundle ${deletedAt === null ? "update" : "delete"} ${name}`;
  return `${holdCauses[hold](authorName)}, so nothing is applied or removed. Take it over with \`${command}\`.`;
}
