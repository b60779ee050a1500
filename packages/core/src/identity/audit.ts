import {
  type AuditEntry,
  type AuditExport,
  type AuditFilter,
  type CsvValue,
  type Page,
  type PageInput,
  toCsv,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize, requireOperator } from "./authorize.ts";

/** Without `org`, the whole platform's log, which is for operators. */
type AuditQuery = AuditFilter & { org?: string; organizationId?: string; cursor?: string };

const rowsPerExportPart = 5000;

const columns: Record<string, (entry: AuditEntry) => CsvValue> = {
  id: ({ id }) => BigInt(id),
  time: ({ time }) => time,
  organizationId: ({ organizationId }) => organizationId,
  actorKind: ({ actor }) => actor.kind,
  actorId: ({ actor }) => actor.id,
  actorName: ({ actor }) => actor.name,
  action: ({ action }) => action,
  targetKind: ({ target }) => target.kind,
  targetId: ({ target }) => target.id,
  targetName: ({ target }) => target.name,
  details: ({ details }) => JSON.stringify(details),
  ip: ({ ip }) => ip,
  userAgent: ({ userAgent }) => userAgent,
  requestId: ({ requestId }) => requestId,
  organization: ({ organization }) => organization,
};

export async function listAudit(call: Call, { org, ...filter }: AuditQuery & PageInput): Promise<Page<AuditEntry>> {
  if (org === undefined) {
    requireOperator(call);
    return call.store.audit.list(filter);
  }
  const { organization } = await authorize(call, org, "admin");
  return call.store.audit.list({ ...filter, organizationId: organization.id });
}

/** One part of the file. Only the first has the heading, so the parts can be joined as they are. */
export async function exportAudit(call: Call, query: AuditQuery): Promise<AuditExport> {
  const { items, nextCursor } = await listAudit(call, { ...query, limit: rowsPerExportPart });
  const rows = items.map((entry) => Object.values(columns).map((cell) => cell(entry)));
  return { csv: toCsv(query.cursor === undefined ? [Object.keys(columns), ...rows] : rows), nextCursor };
}
