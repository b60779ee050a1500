import type { Actor, JsonObject } from "@airfield/domain";
import { Repository } from "../repository.ts";

export interface AuditedAction {
  /** Null for what concerns the whole platform. */
  organizationId: string | null;
  /** Such as `cluster.create`. */
  action: string;
  target: { kind: string; id: string; name: string };
  details?: JsonObject;
}

export class AuditRepository extends Repository {
  async record(actor: Actor, { organizationId, action, target, details = {} }: AuditedAction): Promise<void> {
    await this.client.auditEntry.create({
      data: {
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
      },
      select: { id: true },
    });
  }
}
