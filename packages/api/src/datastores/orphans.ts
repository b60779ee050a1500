import {
  listOrphans,
  releaseOrphan,
  retryOrphan,
  retryOrphansOn,
  writeOffOrphan,
  writeOffOrphansOn,
} from "@airfield/core";
import { orphanState, orphanView, pageOf, strictFields } from "@airfield/domain";
import { z } from "zod";
import { procedure, rest } from "../trpc.ts";
import { datastore, id, onDatastorePage, reason, region } from "./schemas.ts";

const tag = "Orphans";
const counted = z.object({ count: z.number().int() });

export const orphanRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/orphans", tag, "List what deleted clusters left behind, newest first"))
    .input(strictFields({ ...onDatastorePage, state: z.enum([...orphanState.options, "all"]).default("open") }))
    .output(pageOf(orphanView))
    .query(({ ctx, input }) => listOrphans(ctx, input)),

  retry: procedure
    .meta(rest("POST", "/admin/orphans/{id}/retry", tag, "Try to reap an orphan now"))
    .input(strictFields({ id }))
    .output(orphanView)
    .mutation(({ ctx, input }) => retryOrphan(ctx, input)),

  writeOff: procedure
    .meta(rest("POST", "/admin/orphans/{id}/write-off", tag, "Stop trying to remove an orphan"))
    .input(strictFields({ id, reason }))
    .output(orphanView)
    .mutation(({ ctx, input }) => writeOffOrphan(ctx, input)),

  release: procedure
    .meta(rest("POST", "/admin/orphans/{id}/release", tag, "Destroy retained data and its key"))
    .input(strictFields({ id, reason }))
    .output(orphanView)
    .mutation(({ ctx, input }) => releaseOrphan(ctx, input)),

  retryAll: procedure
    .meta(rest("POST", "/admin/datastores/{datastore}/orphans/retry", tag, "Try to reap a datastore's orphans now"))
    .input(strictFields({ datastore }))
    .output(counted)
    .mutation(({ ctx, input }) => retryOrphansOn(ctx, input)),

  writeOffAll: procedure
    .meta(rest("POST", "/admin/datastores/{datastore}/orphans/write-off", tag, "Write off a datastore's open orphans"))
    .input(strictFields({ datastore, reason }))
    .output(counted)
    .mutation(({ ctx, input }) => writeOffOrphansOn(ctx, input)),

  retryInRegion: procedure
    .meta(rest("POST", "/admin/regions/{region}/orphans/retry", tag, "Try to reap a region's orphans now"))
    .input(strictFields({ region }))
    .output(counted)
    .mutation(({ ctx, input }) => retryOrphansOn(ctx, input)),

  writeOffInRegion: procedure
    .meta(rest("POST", "/admin/regions/{region}/orphans/write-off", tag, "Write off a region's open orphans"))
    .input(strictFields({ region, reason }))
    .output(counted)
    .mutation(({ ctx, input }) => writeOffOrphansOn(ctx, input)),
};
