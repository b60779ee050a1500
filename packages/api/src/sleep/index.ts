import { sleepCluster, wakeCluster } from "@airfield/core";
import { clusterView } from "@airfield/domain";
import { warnings } from "../clusters/schemas.ts";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Clusters";

export const sleepRoutes = {
  sleep: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/sleep", tag, "Stop a cluster's processes, and keep its data"))
    .input(clusterRef)
    .output(clusterView.extend({ warnings }))
    .mutation(({ ctx, input }) => sleepCluster(ctx, input)),

  wake: procedure
    .meta(rest("POST", "/orgs/{org}/clusters/{name}/wake", tag, "Start a sleeping cluster"))
    .input(clusterRef)
    .output(clusterView)
    .mutation(({ ctx, input }) => wakeCluster(ctx, input)),
};
