import { exportUsage, getAccount, getUsage } from "@airfield/core";
import { accountView, periodName, strictFields, usageReport } from "@airfield/domain";
import { z } from "zod";
import { orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Usage";
const period = periodName.optional().describe("A month in UTC, as YYYY-MM; this month if left out");
const byName = strictFields({ ...orgRef.shape, period });
const byId = strictFields({ organizationId: z.string().max(32), period });
const usageExport = z.object({ period: z.string(), csv: z.string() });

export const accountRoutes = {
  get: procedure
    .meta(rest("GET", "/orgs/{org}/billing", tag, "Get the plan, the quota in use and any suspension"))
    .input(orgRef)
    .output(accountView)
    .query(({ ctx, input }) => getAccount(ctx, input)),
};

export const usageRoutes = {
  get: procedure
    .meta(rest("GET", "/orgs/{org}/usage", tag, "Get a month's usage by cluster and by day"))
    .input(byName)
    .output(usageReport)
    .query(({ ctx, input }) => getUsage(ctx, input)),

  export: procedure
    .meta(rest("GET", "/orgs/{org}/usage/export", tag, "Export a month's usage as CSV"))
    .input(byName)
    .output(usageExport)
    .query(({ ctx, input }) => exportUsage(ctx, input)),
};

export const usageAdminRoutes = {
  get: procedure
    .meta(
      rest("GET", "/admin/usage/{organizationId}", tag, "As an operator, get any organisation's usage, deleted or not"),
    )
    .input(byId)
    .output(usageReport)
    .query(({ ctx, input }) => getUsage(ctx, input)),

  export: procedure
    .meta(rest("GET", "/admin/usage/{organizationId}/export", tag, "As an operator, export any organisation's usage"))
    .input(byId)
    .output(usageExport)
    .query(({ ctx, input }) => exportUsage(ctx, input)),
};
