import { assignHostname, listAllClusters, listFleetCertificates } from "@airfield/core";
import { certificateView, clusterView, pageInput, pageOf, strictFields } from "@airfield/domain";
import { z } from "zod";
import { reason } from "../datastores/schemas.ts";
import { orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";
import { clusterSearch } from "./schemas.ts";

export const clusterAdminRoutes = {
  clusters: {
    list: procedure
      .meta(rest("GET", "/admin/clusters", "Admin", "List every organisation's clusters"))
      .input(strictFields(clusterSearch))
      .output(pageOf(clusterView.extend({ org: z.string() })))
      .query(({ ctx, input }) => listAllClusters(ctx, input)),
  },
  hostnames: {
    assign: procedure
      .meta(
        rest(
          "PUT",
          "/admin/hostnames/{hostname}",
          "Admin",
          "Keep a hostname for an organisation, and take it from any other",
        ),
      )
      .input(orgRef.extend({ hostname: z.string().min(1).max(253), reason }))
      .output(
        z.object({
          hostname: z.string(),
          org: z.string(),
          takenFrom: z.object({ org: z.string(), name: z.string() }).nullable(),
        }),
      )
      .mutation(({ ctx, input }) => assignHostname(ctx, input)),
  },
  certificates: {
    list: procedure
      .meta(rest("GET", "/admin/certificates", "Admin", "List every cluster's certificates, soonest expiry first"))
      .input(strictFields(pageInput.shape))
      .output(pageOf(certificateView.extend({ org: z.string(), clusterName: z.string() })))
      .query(({ ctx, input }) => listFleetCertificates(ctx, input)),
  },
};
