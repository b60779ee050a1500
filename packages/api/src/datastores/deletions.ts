import {
  forceOrphan,
  forceOrphanOn,
  getDeletion,
  listDeletions,
  retryDeletion,
  retryDeletionsOn,
} from "@airfield/core";
import { deletionAttempt, deletionView, orphaning, pageOf, strictFields } from "@airfield/domain";
import { z } from "zod";
import { procedure, rest } from "../trpc.ts";
import { datastore, id, onDatastorePage, reason, region } from "./schemas.ts";

const tag = "Deletions";
const clusterId = id.describe("The cluster's id");
const clusterIds = z.array(z.string());
const chosen = z.array(id).max(10_000).optional().describe("Only these of them");

export const adminDeletionRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/deletions", tag, "List unfinished deletions"))
    .input(strictFields(onDatastorePage))
    .output(pageOf(deletionView))
    .query(({ ctx, input }) => listDeletions(ctx, input)),

  get: procedure
    .meta(rest("GET", "/admin/deletions/{id}", tag, "Get a deletion and its last failed attempts"))
    .input(strictFields({ id: clusterId }))
    .output(deletionView.extend({ history: z.array(deletionAttempt) }))
    .query(({ ctx, input }) => getDeletion(ctx, input)),

  retry: procedure
    .meta(rest("POST", "/admin/deletions/{id}/retry", tag, "Try a deletion again now"))
    .input(strictFields({ id: clusterId }))
    .output(deletionView)
    .mutation(({ ctx, input }) => retryDeletion(ctx, input)),

  orphan: procedure
    .meta(rest("POST", "/admin/deletions/{id}/orphan", tag, "End a deletion now, and record what it leaves behind"))
    .input(strictFields({ id: clusterId, reason, confirm: z.string().max(63).describe("The cluster's name") }))
    .output(orphaning)
    .mutation(({ ctx, input }) => forceOrphan(ctx, input)),

  retryAll: procedure
    .meta(rest("POST", "/admin/datastores/{datastore}/deletions/retry", tag, "Try a datastore's deletions again now"))
    .input(strictFields({ datastore }))
    .output(z.object({ clusterIds }))
    .mutation(({ ctx, input }) => retryDeletionsOn(ctx, input)),

  orphanAll: procedure
    .meta(rest("POST", "/admin/datastores/{datastore}/deletions/orphan", tag, "Force-orphan a datastore's deletions"))
    .input(
      strictFields({
        datastore,
        reason,
        confirm: z.string().max(63).describe("The datastore's name"),
        clusterIds: chosen,
      }),
    )
    .output(orphaning)
    .mutation(({ ctx, input }) => forceOrphanOn(ctx, input)),

  retryInRegion: procedure
    .meta(rest("POST", "/admin/regions/{region}/deletions/retry", tag, "Try a region's deletions again now"))
    .input(strictFields({ region }))
    .output(z.object({ clusterIds }))
    .mutation(({ ctx, input }) => retryDeletionsOn(ctx, input)),

  orphanInRegion: procedure
    .meta(rest("POST", "/admin/regions/{region}/deletions/orphan", tag, "Force-orphan a region's deletions"))
    .input(
      strictFields({ region, reason, confirm: z.string().max(63).describe("The region's name"), clusterIds: chosen }),
    )
    .output(orphaning)
    .mutation(({ ctx, input }) => forceOrphanOn(ctx, input)),
};
