import type { AuditedAction, BackupRecord, Repositories } from "@airfield/db";
import type { Actor, JsonObject } from "@airfield/domain";

const explanations = {
  request: "",
  retention: " Newer ones have taken its place.",
  quota: " A newer one needed its room, since the organisation's backup quota is used up.",
  expiry: " Its time has run out.",
};

export type DiscardReason = keyof typeof explanations;

export function backupAction(backup: BackupRecord, verb: string, details: JsonObject = {}): AuditedAction {
  const { organizationId, id, clusterId, clusterName } = backup;
  const target = { kind: "backup", id, name: clusterName };
  return { organizationId, action: `backup.${verb}`, target, details: { clusterId, ...details } };
}

/**
 * The one way in which a backup goes, so that each removal is on record. Says false, and does nothing, while a restore
 * needs it. It appends an event, so take every other lock first.
 */
export async function discardBackup(
  tx: Repositories,
  id: string,
  actor: Actor,
  reason: DiscardReason,
): Promise<boolean> {
  const backup = await tx.backups.lock(id);
  if (backup === undefined || backup.state === "deleting") return true;
  if (!(await tx.backups.discard(id))) return false;
  await tx.backupSchedules.uncover(backup);
  const { organizationId, clusterId, clusterName, kind } = backup;
  await tx.audit.record(actor, backupAction(backup, "delete", { kind, reason }));
  const message = `${actor.name} deleted backup ${id}.${explanations[reason]}`;
  await tx.events.append(organizationId, "backup.deleted", message, {
    backupId: id,
    clusterId,
    clusterName,
    kind,
    reason,
  });
  return true;
}
