import { checkUpgrade } from "@airfield/core";
import { upgradeCheck } from "@airfield/domain";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

export const upgradeRoutes = {
  checkUpgrade: procedure
    .meta(
      rest(
        "GET",
        "/orgs/{org}/clusters/{name}/upgrade-check",
        "Clusters",
        "What stands in the way of the next version",
      ),
    )
    .input(clusterRef)
    .output(upgradeCheck)
    .query(({ ctx, input }) => checkUpgrade(ctx, input)),
};
