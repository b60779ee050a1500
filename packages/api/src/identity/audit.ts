import { exportAudit, listAudit } from "@airfield/core";
import { auditEntry, auditExport, auditFilter, pageInput, pageOf } from "@airfield/domain";
import { z } from "zod";
import { orgRef } from "../references.ts";
import { procedure, rest } from "../trpc.ts";

const tag = "Audit log";
const { cursor } = pageInput.shape;
const organizationFilter = orgRef.extend(auditFilter.shape);
const platformFilter = z.strictObject({ ...auditFilter.shape, organizationId: z.string().max(32).optional() });

export const auditRoutes = {
  list: procedure
    .meta(rest("GET", "/orgs/{org}/audit", tag, "List audit entries, newest first"))
    .input(organizationFilter.extend(pageInput.shape))
    .output(pageOf(auditEntry))
    .query(({ ctx, input }) => listAudit(ctx, input)),

  export: procedure
    .meta(rest("GET", "/orgs/{org}/audit/export", tag, "Export audit entries as CSV, in parts"))
    .input(organizationFilter.extend({ cursor }))
    .output(auditExport)
    .query(({ ctx, input }) => exportAudit(ctx, input)),
};

export const platformAuditRoutes = {
  list: procedure
    .meta(rest("GET", "/admin/audit", "Operator", "List the whole platform's audit entries, sign-ins included"))
    .input(platformFilter.extend(pageInput.shape))
    .output(pageOf(auditEntry))
    .query(({ ctx, input }) => listAudit(ctx, input)),

  export: procedure
    .meta(rest("GET", "/admin/audit/export", "Operator", "Export the whole platform's audit entries as CSV, in parts"))
    .input(platformFilter.extend({ cursor }))
    .output(auditExport)
    .query(({ ctx, input }) => exportAudit(ctx, input)),
};
