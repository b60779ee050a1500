import { listEvents, watchCluster, watchOrganization, watchPlatform } from "@airfield/core";
import { pageInput, pageOf, platformEvent } from "@airfield/domain";
import { tracked } from "@trpc/server";
import { z } from "zod";
import { whileAuthorized } from "../identity/streams.ts";
import { clusterRef, orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

export const eventRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/events", "Events", "List events; a cursor is a sequence number"))
    .input(
      orgRef.extend({
        ...pageInput.shape,
        clusterId: z.string().max(32).optional(),
        type: z.string().max(64).optional(),
        order: z.enum(["asc", "desc"]).default("asc"),
      }),
    )
    .output(pageOf(platformEvent))
    .query(({ ctx, input }) => listEvents(ctx, input)),
};

export const liveRoutes = {
  cluster: procedure
    .input(clusterRef)
    .subscription(({ ctx, input, signal }) =>
      whileAuthorized(ctx, { org: input.org }, signal, (until) => watchCluster(ctx, input, until)),
    ),

  organization: procedure
    .input(orgRef.extend({ lastEventId: z.string().max(16).nullish() }))
    .subscription(async function* ({ ctx, input, signal }) {
      const updates = whileAuthorized(ctx, { org: input.org }, signal, (until) => watchOrganization(ctx, input, until));
      for await (const { position, update } of updates) yield tracked(String(position), update);
    }),

  platform: procedure.subscription(({ ctx, signal }) =>
    whileAuthorized(ctx, "operator", signal, (until) => watchPlatform(ctx, until)),
  ),
};
