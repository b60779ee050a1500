import { listPools, setPoolSize } from "@airfield/core";
import { pageOf, poolSize, poolView, resourceVersionOption, strictFields } from "@airfield/domain";
import { z } from "zod";
import { warnings } from "../clusters/schemas.ts";
import { noInput } from "../datastores/schemas.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Admin";

export const poolRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/pools", tag, "List the warm pools, with their control planes"))
    .input(noInput)
    .output(pageOf(poolView))
    .query(({ ctx }) => listPools(ctx)),

  set: procedure
    .meta(rest("PUT", "/admin/pools", tag, "Set how many unclaimed control planes a region keeps of a version"))
    .input(
      strictFields({
        region: z.string().min(1).max(63).optional().describe("May be left out while there is only one"),
        version: z.string().max(32).optional().describe("Left out, it is the default version"),
        size: poolSize,
        resourceVersion: resourceVersionOption.nullable().describe("As you read it, or null if you saw no such pool"),
      }),
    )
    .output(poolView.extend({ warnings }))
    .mutation(({ ctx, input }) => setPoolSize(ctx, input)),
};
