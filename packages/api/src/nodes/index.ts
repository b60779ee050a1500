import { createNodeCommand, listJoinTokens, listNodes, revokeJoinToken } from "@airfield/core";
import { joinPurpose, joinTokenView, nodeCommand, nodeView, pageInput, pageOf } from "@airfield/domain";
import { z } from "zod";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Nodes";
const tokens = "/orgs/{org}/clusters/{name}/join-tokens";

// The message must not repeat the value, which may be a whole token.
const tokenId = z.string().regex(/^[a-z0-9]{6}$/, "Give the 6 characters before the token's dot.");

export const nodeRoutes = {
  nodes: procedure
    .meta(rest("GET", "/orgs/{org}/clusters/{name}/nodes", tag, "List a cluster's nodes"))
    .input(clusterRef.extend(pageInput.shape))
    .output(pageOf(nodeView))
    .query(({ ctx, input }) => listNodes(ctx, input)),

  joinTokens: {
    create: procedure
      .meta(rest("POST", tokens, tag, "Make a token, and the command that joins or moves a node with it"))
      .input(
        clusterRef.extend({
          purpose: joinPurpose.default("join").describe("A move brings a node to the current hostname and CA"),
          ttl: z.string().max(32).default("24h").describe("From 10s to 7d"),
        }),
      )
      .output(nodeCommand)
      .mutation(({ ctx, input }) => createNodeCommand(ctx, input)),

    list: procedure
      .meta(rest("GET", tokens, tag, "List join tokens, until a day after they expire"))
      .input(clusterRef)
      .output(pageOf(joinTokenView))
      .query(({ ctx, input }) => listJoinTokens(ctx, input)),

    revoke: procedure
      .meta(rest("DELETE", `${tokens}/{id}`, tag, "Revoke a join token"))
      .input(clusterRef.extend({ id: tokenId }))
      .output(joinTokenView)
      .mutation(({ ctx, input }) => revokeJoinToken(ctx, input)),
  },
};
