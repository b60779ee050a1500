import { listOwnRevocations, listRevocations } from "@airfield/core";
import { pageInput, pageOf, revocationState, revocationView, strictFields } from "@airfield/domain";
import { clusterRef, orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "People";
const query = { ...pageInput.shape, state: revocationState.optional(), cluster: clusterRef.shape.name.optional() };

export const revocationRoutes = {
  list: procedure
    .meta(
      rest("GET", "/orgs/{org}/revocations", tag, "List revocations: the pending ones, and those of the last 30 days"),
    )
    .input(orgRef.extend(query))
    .output(pageOf(revocationView))
    .query(({ ctx, input }) => listRevocations(ctx, input)),

  mine: procedure
    .meta(rest("GET", "/me/revocations", tag, "List revocations of your own access"))
    .input(strictFields(query))
    .output(pageOf(revocationView))
    .query(({ ctx, input }) => listOwnRevocations(ctx, input)),
};
