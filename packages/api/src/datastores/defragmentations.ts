import { listDefragmentations, requestDefragmentation } from "@airfield/core";
import { defragmentation, pageOf, strictFields } from "@airfield/domain";
import { procedure, rest } from "../trpc.ts";
import { datastore } from "./schemas.ts";

const runs = "/admin/datastores/{datastore}/defragmentations";

export const defragmentationRoutes = {
  defragment: procedure
    .meta(rest("POST", runs, "Datastores", "Defragment a datastore, one member at a time"))
    .input(strictFields({ datastore }))
    .output(defragmentation)
    .mutation(({ ctx, input }) => requestDefragmentation(ctx, input)),

  defragmentations: procedure
    .meta(rest("GET", runs, "Datastores", "List a datastore's last defragmentations"))
    .input(strictFields({ datastore }))
    .output(pageOf(defragmentation))
    .query(({ ctx, input }) => listDefragmentations(ctx, input)),
};
