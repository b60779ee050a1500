import { requestClusterDeletion } from "@airfield/core";
import { clusterView } from "@airfield/domain";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

export const deletionRoutes = {
  delete: procedure
    .meta(rest("DELETE", "/orgs/{org}/clusters/{name}", "Clusters", "Start deleting a cluster"))
    .input(clusterRef)
    .output(clusterView)
    .mutation(({ ctx, input }) => requestClusterDeletion(ctx, input)),
};
