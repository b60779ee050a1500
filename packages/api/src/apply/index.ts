import {
  createBundle,
  deleteBundle,
  getBundle,
  listBundleRevisions,
  listBundles,
  listObjectResults,
  listSets,
  requestApply,
  rollBackBundle,
  updateBundle,
} from "@airfield/core";
import {
  bundleContentInput,
  bundleRevisionView,
  bundleView,
  changedBundle,
  clusterLabels,
  clusterName,
  dryRunOption,
  objectResult,
  pageInput,
  pageOf,
  previewDigestOption,
  replaceOption,
  resourceVersionOption,
  setStatus,
  strictFields,
} from "@airfield/domain";
import { z } from "zod";

import { clusterRef, orgRef } from "../references.ts";
import { procedure, rest, uploadProcedure } from "../trpc.ts";

const tag = "Add-ons and bundles";
const bundleRef = { ...orgRef.shape, name: clusterName.describe("The bundle's name") };
const target = {
  cluster: z.string().max(63).optional().describe("The one cluster to apply it to"),
  selector: clusterLabels.optional().describe("Or the labels that a cluster must have"),
};
const previewing = { dryRun: dryRunOption, previewDigest: previewDigestOption };
const deleteClaims = z.boolean().optional().describe("Also delete its volume claims and volumes, and so their data");
const follow = z.boolean().optional().describe("Has what is not healthy checked again at once, for the next read");
const resultQuery = {
  ...clusterRef.shape,
  ...pageInput.shape,
  cursor: z.string().max(2048).optional().describe("The nextCursor of the page before"),
  set: z.string().max(80).optional(),
  failed: z.boolean().optional().describe("Only conflicts, and rejected and blocked objects"),
  ailing: z.boolean().optional().describe("Only those, and objects that were not healthy at the last check"),
};

export const bundleRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/bundles", tag, "List manifest bundles"))
    .input(orgRef)
    .output(pageOf(bundleView))
    .query(({ ctx, input }) => listBundles(ctx, input)),

  get: procedure
    .meta(rest("GET", "/orgs/{org}/bundles/{name}", tag, "Get a bundle, and how it stands in each cluster"))
    .input(strictFields({ ...bundleRef, follow }))
    .output(bundleView)
    .query(({ ctx, input }) => getBundle(ctx, input)),

  create: uploadProcedure
    .meta(rest("POST", "/orgs/{org}/bundles", tag, "Create a bundle"))
    .input(strictFields({ ...bundleRef, ...bundleContentInput, ...target, replace: replaceOption, ...previewing }))
    .output(changedBundle)
    .mutation(({ ctx, input }) => createBundle(ctx, input)),

  update: uploadProcedure
    .meta(rest("PATCH", "/orgs/{org}/bundles/{name}", tag, "Change a bundle, and become its author"))
    .input(
      strictFields({
        ...bundleRef,
        ...bundleContentInput,
        ...target,
        replace: replaceOption,
        ...previewing,
        resourceVersion: resourceVersionOption,
      }),
    )
    .output(changedBundle)
    .mutation(({ ctx, input }) => updateBundle(ctx, input)),

  revisions: procedure
    .meta(rest("GET", "/orgs/{org}/bundles/{name}/revisions", tag, "List a bundle's kept revisions, newest first"))
    .input(strictFields(bundleRef))
    .output(pageOf(bundleRevisionView))
    .query(({ ctx, input }) => listBundleRevisions(ctx, input)),

  rollback: procedure
    .meta(rest("POST", "/orgs/{org}/bundles/{name}/rollback", tag, "Bring back an earlier revision's content"))
    .input(
      strictFields({
        ...bundleRef,
        revision: z.number().int().positive().optional().describe("By default, the one before the newest"),
        replace: replaceOption,
        ...previewing,
        resourceVersion: resourceVersionOption,
      }),
    )
    .output(changedBundle)
    .mutation(({ ctx, input }) => rollBackBundle(ctx, input)),

  delete: procedure
    .meta(rest("DELETE", "/orgs/{org}/bundles/{name}", tag, "Delete a bundle and the objects it made"))
    .input(strictFields({ ...bundleRef, deleteClaims, ...previewing }))
    .output(changedBundle)
    .mutation(({ ctx, input }) => deleteBundle(ctx, input)),
};

export const applyRoutes = {
  sets: procedure
    .meta(
      rest("GET", "/orgs/{org}/clusters/{name}/sets", tag, "List the sets of objects that Airfield keeps in a cluster"),
    )
    .input(strictFields({ ...clusterRef.shape, follow }))
    .output(
      pageOf(setStatus).extend({ checked: z.number().int().describe("The latest sync that these results answer") }),
    )
    .query(({ ctx, input }) => listSets(ctx, input)),

  objects: procedure
    .meta(rest("GET", "/orgs/{org}/clusters/{name}/objects", tag, "List the result for each object"))
    .input(strictFields(resultQuery))
    .output(pageOf(objectResult))
    .query(({ ctx, input }) => listObjectResults(ctx, input)),

  sync: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/sync", tag, "Repair drift and retry failed objects now"))
    .input(
      clusterRef.extend({
        skipHelmHook: z
          .string()
          .min(1)
          .max(100)
          .optional()
          .describe("A bundle or a set that is to go on without the Helm hook that holds it up"),
      }),
    )
    .output(
      z.object({
        queued: z.literal(true),
        check: z.number().int().describe("It is done once the sets' `checked` has reached this"),
      }),
    )
    .mutation(({ ctx, input }) => requestApply(ctx, input)),
};
