import type { ClusterRecord, TransferRecord } from "@airfield/db";
import { isUnderWay, type TransferView } from "@airfield/domain";

export function transferViewOf(transfer: TransferRecord): TransferView {
  const { id, kind, phase, message, backupId, sourceName, targetName, startedAt, finishedAt } = transfer;
  const times = { startedAt: startedAt.toISOString(), finishedAt: finishedAt?.toISOString() ?? null };
  return { id, kind, phase, message, backupId, from: sourceName, to: targetName, ...times };
}

/** A restore or a move has its turn on a cluster that would otherwise be Ready. */
export function isInterrupted({ transfer, status, deletionRequestedAt, firstReadyAt }: ClusterRecord): boolean {
  if (!isUnderWay(transfer) || transfer?.phase === "queued" || deletionRequestedAt !== null) return false;
  return status.phase === "Ready" || (status.phase === "Provisioning" && firstReadyAt !== null);
}
