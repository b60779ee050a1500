import {
  type Actor,
  type AuditEntry,
  type AuditFilter,
  type JsonObject,
  type Page,
  type PageInput,
  refuseField,
  toPage,
} from "@airfield/domain";
import type { AuditEntry as AuditRow } from "../generated/client.ts";
import { Repository } from "../repository.ts";

export interface AuditedAction {
  /** Null for what concerns the whole platform. */
  organizationId: string | null;
  /** Such as `cluster.create`. */
  action: string;
  target: { kind: string; id: string; name: string };
  details?: JsonObject;
}

/** Prisma hands the text to LIKE as it is. */
function literal(text: string): string {
  return text.replace(/[\\%_]/g, "\\$&");
}

function toEntry(row: AuditRow, names: Map<string | null, string>): AuditEntry {
  return {
    id: String(row.id),
    time: row.createdAt.toISOString(),
    organizationId: row.organizationId,
    organization: names.get(row.organizationId) ?? null,
    actor: { kind: row.actorKind, id: row.actorId, name: row.actorName },
    action: row.action,
    target: { kind: row.targetKind, id: row.targetId, name: row.targetName },
    details: row.details as JsonObject,
    ip: row.ip,
    userAgent: row.userAgent,
    requestId: row.requestId,
  };
}

export class AuditRepository extends Repository {
  record(actor: Actor, action: AuditedAction): Promise<void> {
    return this.recordAll(actor, [action]);
  }

  async recordAll(actor: Actor, actions: readonly AuditedAction[]): Promise<void> {
    await this.client.auditEntry.createMany({
      data: actions.map(({ organizationId, action, target, details = {} }) => ({
        organizationId,
        actorKind: actor.kind,
        actorId: actor.id,
        actorName: actor.name,
        action,
        targetKind: target.kind,
        targetId: target.id,
        targetName: target.name,
        details,
        ...(actor.kind === "system" ? {} : actor.source),
      })),
    });
  }

  /** Newest first. Without `organizationId`, the entries of the whole platform. */
  async list(filter: AuditFilter & PageInput & { organizationId?: string }): Promise<Page<AuditEntry>> {
    const { organizationId, action, actor, target, since, until, cursor, limit } = filter;
    if (cursor !== undefined && !/^\d{1,18}$/.test(cursor)) {
      throw refuseField("cursor", "Use the nextCursor of the page before.");
    }
    const mode = "insensitive";
    const rows = await this.client.auditEntry.findMany({
      where: {
        organizationId,
        id: { lt: cursor === undefined ? undefined : BigInt(cursor) },
        createdAt: { gte: since && new Date(since), lt: until && new Date(until) },
        AND: [
          action ? { OR: [{ action }, { action: { startsWith: `${literal(action)}.` } }] } : {},
          actor ? { OR: [{ actorId: actor }, { actorName: { contains: literal(actor), mode } }] } : {},
          target ? { OR: [{ targetId: target }, { targetName: { contains: literal(target), mode } }] } : {},
        ],
      },
      orderBy: { id: "desc" },
      take: limit + 1,
    });
    const names = await this.organizationNames(rows.flatMap((row) => row.organizationId ?? []));
    return toPage(
      rows.map((row) => toEntry(row, names)),
      limit,
      ({ id }) => id,
    );
  }

  /** A deleted organisation is named by its own first entry. */
  private async organizationNames(ids: string[]): Promise<Map<string | null, string>> {
    const rows = await this.client.$queryRaw<{ id: string; name: string }[]>`
      SELECT wanted.id, coalesce(slug, (
        SELECT "targetName" FROM "AuditEntry" a WHERE a."organizationId" = wanted.id AND "targetId" = wanted.id
        ORDER BY a.id LIMIT 1)) AS name
      FROM unnest(${[...new Set(ids)]}::text[]) wanted(id) LEFT JOIN "Organization" USING (id)`;
    return new Map(rows.map(({ id, name }) => [id, name]));
  }
}
