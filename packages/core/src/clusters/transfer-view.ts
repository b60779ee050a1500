import type { TransferRecord } from "@airfield/db";
import type { TransferView } from "@airfield/domain";

export function transferViewOf(transfer: TransferRecord): TransferView {
  const { id, kind, phase, message, backupId, sourceName, targetName, startedAt, finishedAt } = transfer;
  const times = { startedAt: startedAt.toISOString(), finishedAt: finishedAt?.toISOString() ?? null };
  return { id, kind, phase, message, backupId, from: sourceName, to: targetName, ...times };
}
