import type { ClusterRecord, TransferRecord } from "@airfield/db";
import { isCancellable, isUnderWay, type TransferPhase } from "@airfield/domain";
import { failureOf } from "../backups/failure.ts";
import type { Lease } from "../engine/lease.ts";
import { interruptsPass } from "../engine/pass.ts";
import type { ReconcilerServices } from "../services.ts";
import { copyData, maxAttempts } from "./copy.ts";
import { nextTransferLook } from "./effects.ts";
import { awaitStart, revert } from "./endings.ts";
import { TransferPass } from "./pass.ts";
import { advanceTarget, checkBackup, takeTurn } from "./prepare.ts";
import { switchOver } from "./switch.ts";

/** A move begins queued and a restore begins checking. Each is safe to repeat, and stays in its phase to wait. */
const phases: Partial<Record<TransferPhase, (pass: TransferPass) => Promise<void>>> = {
  queued: takeTurn,
  checking: checkBackup,
  advancing: advanceTarget,
  copying: copyData,
  switching: switchOver,
  starting: awaitStart,
  reverting: revert,
};

async function noteFailure(pass: TransferPass, error: unknown): Promise<void> {
  pass.log.warn({ error, phase: pass.transfer.phase }, "a phase of a restore or move failed");
  const { message, final } = failureOf(error);
  const { phase, attempts: before } = pass.transfer;
  // The copy counts its attempts as they begin, since a crash has to count too.
  const attempts = phase === "copying" ? before : before + 1;
  if (isCancellable(pass.transfer) && (final || attempts >= maxAttempts)) return pass.enter("reverting", message);
  // While it goes back, the message stays the reason for that.
  await pass.record("note a failure", () => (phase === "reverting" ? { attempts } : { attempts, message }));
}

async function runPhase(pass: TransferPass): Promise<void> {
  const { phase, cancelledBy } = pass.transfer;
  if (cancelledBy !== null && isCancellable(pass.transfer))
    return pass.enter("reverting", `${cancelledBy} cancelled it.`);
  try {
    await phases[phase]?.(pass);
  } catch (error) {
    if (interruptsPass(error)) throw error;
    await noteFailure(pass, error);
  }
}

/** Whether the control plane must be left as it is: it could not start on frozen data, and must not on none. */
function holdsCluster({ kind, phase }: TransferRecord, justEntered: boolean): boolean {
  if (kind === "clone") return phase !== "starting" && phase !== "succeeded";
  // One ordinary pass comes before the copy, to deliver the rule that tells writers why they are refused.
  return phase === "switching" || phase === "reverting" || (phase === "copying" && !justEntered);
}

/** Takes the cluster's restore or move as far as it goes now, then runs the ordinary pass. Returns when to go on. */
export async function withTransfer(
  services: ReconcilerServices,
  cluster: ClusterRecord,
  lease: Lease,
  ordinaryPass: (cluster: ClusterRecord) => Promise<Date | null>,
): Promise<Date | null> {
  const { id, transfer } = cluster;
  if (transfer === null || !(isUnderWay(transfer) || holdsCluster(transfer, false))) return ordinaryPass(cluster);
  const pass = new TransferPass(services, cluster, lease, transfer);
  let entered: boolean;
  do {
    const { phase } = pass.transfer;
    await runPhase(pass);
    entered = pass.transfer.phase !== phase;
  } while (entered && !["copying", "starting"].includes(pass.transfer.phase));

  const after = await services.store.clusters.find(id);
  if (after?.deletionRequestedAt !== null) return null;
  if (!holdsCluster(pass.transfer, entered)) return ordinaryPass(after);
  const next = { nextReconcileAt: nextTransferLook(after), nextRenewalAt: null, attempts: 0 };
  const { wokenMeanwhile } = await pass.commit("plan the next pass", (tx) =>
    tx.schedule.plan(id, after.wakeCount, next),
  );
  return wokenMeanwhile ? new Date() : next.nextReconcileAt;
}
