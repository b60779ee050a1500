import { cancelMove, drainDatastore, getMove, listMoves, moveCluster } from "@airfield/core";
import { drainResult, moveView, pageOf, strictFields } from "@airfield/domain";
import { z } from "zod";
import { datastore } from "../datastores/schemas.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Datastores";
const one = "/admin/moves/{cluster}";

const cluster = z.string().min(1).max(127).describe("The cluster's id, or ORG/NAME");

export const giveUpWrites = z.boolean().optional().describe("Needed to go back from a copy that is lost");

const options = {
  to: datastore.optional().describe("A datastore's name or id; by default the emptiest that fits"),
  maxRevisionGap: z.int().min(1).max(2_000_000_000).optional().describe("In place of AIRFIELD_MAX_REVISION_GAP"),
};

export const moveRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/moves", tag, "List each cluster's latest move, unfinished ones first"))
    .input(strictFields({ datastore: datastore.optional() }))
    .output(pageOf(moveView))
    .query(({ ctx, input }) => listMoves(ctx, input)),

  get: procedure
    .meta(rest("GET", one, tag, "Get a cluster's latest move"))
    .input(strictFields({ cluster }))
    .output(moveView)
    .query(({ ctx, input }) => getMove(ctx, input)),

  start: procedure
    .meta(rest("POST", "/admin/moves", tag, "Move a cluster to another datastore"))
    .input(strictFields({ cluster, ...options }))
    .output(moveView)
    .mutation(({ ctx, input }) => moveCluster(ctx, input)),

  cancel: procedure
    .meta(rest("DELETE", one, tag, "Cancel a move that has not switched yet, or whose copy is lost"))
    .input(strictFields({ cluster, giveUpWrites }))
    .output(moveView)
    .mutation(({ ctx, input }) => cancelMove(ctx, input)),

  drain: procedure
    .meta(rest("POST", "/admin/datastores/{datastore}/drain", tag, "Cordon a datastore and move every cluster off it"))
    .input(strictFields({ datastore, ...options }))
    .output(drainResult)
    .mutation(({ ctx, input }) => drainDatastore(ctx, input)),
};
