import type { ClusterRecord, PlacementRecord, Repositories, TransferChange } from "@airfield/db";
import { conflict, isCancellable, isUnderWay, refuseField, transferNoun } from "@airfield/domain";
import type { Call } from "../call.ts";
import { clusterAction } from "../clusters/find.ts";

export function leaving(source: PlacementRecord | undefined): TransferChange {
  if (source === undefined) return {};
  return { sourcePlacementId: source.id, sourceDatastoreId: source.datastore.id, sourceName: source.datastore.name };
}

/** The caller holds the cluster's row, and so does the switch: a cancellation that is accepted comes before it. */
export async function cancelTransfer(
  call: Call,
  tx: Repositories,
  cluster: ClusterRecord,
  noun: "restore" | "move",
  giveUpWrites = false,
): Promise<"changed" | "unchanged"> {
  const { name, transfer } = cluster;
  if (transfer === null || !isUnderWay(transfer) || transferNoun(transfer.kind) !== noun) {
    throw conflict(`Cluster ${name} has no ${noun} to cancel.`);
  }
  if (transfer.cancelledBy !== null || transfer.phase === "reverting") return "unchanged";
  if (transfer.awaitsDecision && !giveUpWrites) {
    const cause = `The lost copy on ${transfer.targetName} may have taken writes, and going back gives them up.`;
    throw refuseField("giveUpWrites", `${cause} Confirm that with --give-up-writes.`, "conflict");
  }
  if (!isCancellable(transfer) && !transfer.awaitsDecision) {
    throw conflict(`Cluster ${name} has switched to the copy, so the ${noun} cannot be cancelled.`);
  }
  await tx.transfers.update(transfer.id, { cancelledBy: call.actor.name });
  await tx.audit.record(
    call.actor,
    clusterAction(cluster, `cluster.cancel_${noun}`, transfer.awaitsDecision ? { giveUpWrites } : {}),
  );
  return "changed";
}
