import { listAllClusters, listFleetCertificates } from "@airfield/core";
import { certificateView, clusterView, pageInput, pageOf, strictFields } from "@airfield/domain";
import { z } from "zod";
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
  certificates: {
    list: procedure
      .meta(rest("GET", "/admin/certificates", "Admin", "List every cluster's certificates, soonest expiry first"))
      .input(strictFields(pageInput.shape))
      .output(pageOf(certificateView.extend({ org: z.string(), clusterName: z.string() })))
      .query(({ ctx, input }) => listFleetCertificates(ctx, input)),
  },
};
