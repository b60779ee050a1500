import { requestClusterDeletion } from "@airfield/core";
import { clusterView } from "@airfield/domain";
import { z } from "zod";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

export const deletionRoutes = {
  delete: procedure
    .meta(rest("DELETE", "/orgs/{org}/clusters/{name}", "Clusters", "Start deleting a cluster"))
    .input(
      clusterRef.extend({ backup: z.boolean().optional().describe("An admin declines the final backup with false") }),
    )
    .output(clusterView)
    .mutation(({ ctx, input }) => requestClusterDeletion(ctx, input)),
};
