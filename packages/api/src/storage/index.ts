import { readStorage } from "@airfield/core";
import { storageView } from "@airfield/domain";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

export const storageRoutes = {
  storage: procedure
    .meta(rest("GET", "/orgs/{org}/clusters/{name}/storage", "Clusters", "Get a cluster's bytes and storage quota"))
    .input(clusterRef)
    .output(storageView)
    .query(({ ctx, input }) => readStorage(ctx, input)),
};
