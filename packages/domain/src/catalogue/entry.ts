import { z } from "zod";
import { bundleSetName, clusterPreview, contentView, setStatus } from "../apply/index.ts";
import { resourceVersion } from "../resource-version.ts";

export const catalogueLimits = { entries: 100, clustersListed: 200, clustersPreviewed: 10 } as const;

export const cataloguePolicy = z.enum(["optional", "default", "enforced"]);
export type CataloguePolicy = z.infer<typeof cataloguePolicy>;

/** An entry's bundle has this in place of a person or a key, so nobody's leaving holds it. */
export const platformAuthor = { authorId: "platform", authorName: "the platform" } as const;

export function belongsToPlatform({ authorId }: { authorId: string }): boolean {
  return authorId === platformAuthor.authorId;
}

export function catalogueSetName(entryName: string): string {
  return `catalogue/${entryName}`;
}

export function setNameOf(bundle: { name: string; authorId: string }): string {
  return belongsToPlatform(bundle) ? catalogueSetName(bundle.name) : bundleSetName(bundle.name);
}

export const shippedChart = z.object({
  url: z.string(),
  version: z.string(),
  namespace: z.string(),
  values: z.string().describe("In YAML"),
});
export type ShippedChart = z.infer<typeof shippedChart>;

/** What customers see of an entry. */
export const catalogueOffer = z.object({
  name: z.string(),
  title: z.string(),
  description: z.string(),
  cni: z.boolean().describe("Whether spec.addons.cni chooses it, rather than spec.addons.catalogue"),
  policy: cataloguePolicy.describe("A new cluster gets a default unless it declines; it cannot decline one enforced"),
  version: z.string().nullable().describe("The chart's; null for plain manifests"),
});
export type CatalogueOffer = z.infer<typeof catalogueOffer>;

export const catalogueEntryView = catalogueOffer.extend({
  resourceVersion,
  state: z.enum(["unfetched", "fetching", "failed", "stored"]).describe("A shipped chart is fetched when first needed"),
  message: z.string().describe("Why the last fetch failed"),
  retryAt: z.iso.datetime().nullable(),
  revision: z.number().int().nullable().describe("Null until its content is stored"),
  objects: z.number().int(),
  ...contentView,
  shipped: shippedChart.nullable().describe("What Airfield shipped under this name"),
  clusters: z.number().int().describe("How many it belongs in"),
  failing: z.number().int().describe("In how many of those it has failed, or is unhealthy"),
});
export type CatalogueEntryView = z.infer<typeof catalogueEntryView>;

export const catalogueEntryDetails = catalogueEntryView.extend({
  standings: z
    .array(
      setStatus.omit({ name: true }).extend({
        cluster: z.string().describe("ORG/NAME"),
        running: z.boolean().describe("One that does not run gets a change when it next does"),
      }),
    )
    .describe(`In up to ${catalogueLimits.clustersListed} of its clusters, those in trouble first`),
});
export type CatalogueEntryDetails = z.infer<typeof catalogueEntryDetails>;

export const changedCatalogueEntry = catalogueEntryView.extend({
  clustersLost: z.array(z.string()).describe("Its objects are removed from these, each as ORG/NAME"),
  consequences: z.array(z.string()).describe("What follows for clusters, in sentences"),
  previews: z.array(clusterPreview).describe(`From a dry run: for up to ${catalogueLimits.clustersPreviewed} clusters`),
  previewDigest: z.string(),
  warnings: z.array(z.string()),
});
export type ChangedCatalogueEntry = z.infer<typeof changedCatalogueEntry>;
