import { listDefragmentations, readStorage, requestDefragmentation } from "@airfield/core";
import { defragmentation, pageOf, storageView, strictFields } from "@airfield/domain";
import { datastore } from "../datastores/schemas.ts";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

export const storageRoutes = {
  storage: procedure
    .meta(rest("GET", "/orgs/{org}/clusters/{name}/storage", "Clusters", "Get a cluster's bytes and storage quota"))
    .input(clusterRef)
    .output(storageView)
    .query(({ ctx, input }) => readStorage(ctx, input)),
};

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
