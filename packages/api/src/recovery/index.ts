import { closeRecovery, getRecovery, openRecovery, setAutomaticRecovery } from "@airfield/core";
import { recoveryLimits, recoveryView } from "@airfield/domain";
import { z } from "zod";
import { clusterRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Recovery";
const path = "/orgs/{org}/clusters/{name}/recovery";

const namespace = z
  .string()
  .regex(
    /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/,
    "This is not the name of a namespace. Use up to 63 of a-z, 0-9 and -.",
  );

export const recoveryRoutes = {
  get: procedure
    .meta(rest("GET", path, tag, "Get the state of webhooks, aggregated APIs and recovery windows"))
    .input(clusterRef)
    .output(recoveryView)
    .query(({ ctx, input }) => getRecovery(ctx, input)),

  open: procedure
    .meta(rest("POST", path, tag, "Open a window in which nodes get past dead webhooks"))
    .input(
      clusterRef.extend({
        duration: z.string().max(32).optional().describe("Up to 1d; 30m by default"),
        namespaces: z
          .array(namespace)
          .max(recoveryLimits.namespaces)
          .optional()
          .describe("Further namespaces whose pods the webhooks need"),
      }),
    )
    .output(recoveryView)
    .mutation(({ ctx, input }) => openRecovery(ctx, input)),

  close: procedure
    .meta(rest("DELETE", path, tag, "Close the recovery window"))
    .input(clusterRef)
    .output(recoveryView)
    .mutation(({ ctx, input }) => closeRecovery(ctx, input)),

  setAutomatic: procedure
    .meta(rest("PATCH", path, tag, "Choose whether a recovery window opens by itself"))
    .input(clusterRef.extend({ automatic: z.boolean() }))
    .output(recoveryView)
    .mutation(({ ctx, input }) => setAutomaticRecovery(ctx, input)),
};
