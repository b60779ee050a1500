import { z } from "zod";

const party = z.object({ kind: z.string(), id: z.string(), name: z.string() });

export const auditEntry = z.object({
  id: z.string(),
  time: z.iso.datetime(),
  organizationId: z.string().nullable(),
  organization: z.string().nullable().describe("Its name, also once it is deleted"),
  actor: party,
  action: z.string(),
  target: party,
  details: z.record(z.string(), z.unknown()),
  ip: z.string().nullable(),
  userAgent: z.string().nullable(),
  requestId: z.string().nullable(),
});
export type AuditEntry = z.infer<typeof auditEntry>;

const moment = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], {
    error: "Use a UTC day such as 2027-01-31, or a time such as 2027-01-31T12:00:00Z.",
  })
  .refine((text) => {
    const year = new Date(text).getUTCFullYear();
    return !(year < 1 || year > 9999);
  }, "Use a time in the years 1 to 9999, in UTC.");

export const auditFilter = z.object({
  action: z.string().min(1).max(64).optional().describe("An action such as member.remove, or a group such as member"),
  actor: z.string().min(1).max(254).optional().describe("An id, or part of an email address or key name"),
  target: z.string().min(1).max(254).optional().describe("An id, or part of a name"),
  since: moment.optional().describe("From this time on"),
  until: moment.optional().describe("Before this time"),
});
export type AuditFilter = z.infer<typeof auditFilter>;

export const auditExport = z.object({
  csv: z.string().describe("Up to 5,000 rows. Only the first part has the heading"),
  nextCursor: z.string().nullable(),
});
export type AuditExport = z.infer<typeof auditExport>;
