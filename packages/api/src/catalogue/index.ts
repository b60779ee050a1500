import {
  createCatalogueEntry,
  deleteCatalogueEntry,
  getCatalogueEntry,
  listCatalogue,
  listCatalogueEntries,
  listEntryRevisions,
  rollBackCatalogueEntry,
  updateCatalogueEntry,
} from "@airfield/core";
import {
  bundleContentInput,
  bundleRevisionView,
  catalogueEntryDetails,
  catalogueEntryView,
  catalogueOffer,
  cataloguePolicy,
  changedCatalogueEntry,
  clusterName,
  dryRunOption,
  pageOf,
  previewDigestOption,
  replaceOption,
  resourceVersionOption,
  strictFields,
} from "@airfield/domain";
import { z } from "zod";
import { noInput } from "../datastores/schemas.ts";
import { procedure, rest, uploadProcedure } from "../trpc.ts";

const tag = "Admin";
const entryRef = { name: clusterName.describe("The entry's name") };
const previewing = { dryRun: dryRunOption, previewDigest: previewDigestOption };
const editing = { replace: replaceOption, resourceVersion: resourceVersionOption, ...previewing };
const line = z
  .string()
  .trim()
  .regex(/^\P{Cc}*$/u, "Write one line of text.");
const fields = {
  title: line.min(1).max(63).optional(),
  description: line.max(300).optional(),
  policy: cataloguePolicy.optional(),
  ...bundleContentInput,
};

export const catalogueRoutes = {
  list: procedure
    .meta(rest("GET", "/catalogue", "Add-ons and bundles", "List the software that a cluster can choose"))
    .input(noInput)
    .output(pageOf(catalogueOffer))
    .query(({ ctx }) => listCatalogue(ctx)),
};

export const catalogueAdminRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/catalogue", tag, "List the catalogue's entries, with their charts and use"))
    .input(noInput)
    .output(pageOf(catalogueEntryView))
    .query(({ ctx }) => listCatalogueEntries(ctx)),

  get: procedure
    .meta(rest("GET", "/admin/catalogue/{name}", tag, "Get an entry, and how it stands in its clusters"))
    .input(strictFields(entryRef))
    .output(catalogueEntryDetails)
    .query(({ ctx, input }) => getCatalogueEntry(ctx, input)),

  create: uploadProcedure
    .meta(rest("POST", "/admin/catalogue", tag, "Add an entry to the catalogue"))
    .input(
      strictFields({
        ...entryRef,
        cni: z.boolean().optional().describe("Whether it is a CNI, which cannot be changed later"),
        ...fields,
        ...previewing,
      }),
    )
    .output(changedCatalogueEntry)
    .mutation(({ ctx, input }) => createCatalogueEntry(ctx, input)),

  update: uploadProcedure
    .meta(rest("PATCH", "/admin/catalogue/{name}", tag, "Change an entry, in every cluster that has it"))
    .input(
      strictFields({
        ...entryRef,
        ...fields,
        removeFromClusters: z.boolean().optional().describe("Confirms that clusters lose what is no longer enforced"),
        ...editing,
      }),
    )
    .output(changedCatalogueEntry)
    .mutation(({ ctx, input }) => updateCatalogueEntry(ctx, input)),

  revisions: procedure
    .meta(rest("GET", "/admin/catalogue/{name}/revisions", tag, "List an entry's kept revisions, newest first"))
    .input(strictFields(entryRef))
    .output(pageOf(bundleRevisionView))
    .query(({ ctx, input }) => listEntryRevisions(ctx, input)),

  rollback: procedure
    .meta(rest("POST", "/admin/catalogue/{name}/rollback", tag, "Bring back an earlier revision of an entry"))
    .input(
      strictFields({
        ...entryRef,
        revision: z.number().int().positive().optional().describe("By default, the one before the newest"),
        ...editing,
      }),
    )
    .output(changedCatalogueEntry)
    .mutation(({ ctx, input }) => rollBackCatalogueEntry(ctx, input)),

  delete: procedure
    .meta(rest("DELETE", "/admin/catalogue/{name}", tag, "Delete an entry that no cluster uses"))
    .input(strictFields(entryRef))
    .output(z.object({ deleted: z.literal(true) }))
    .mutation(({ ctx, input }) => deleteCatalogueEntry(ctx, input)),
};
