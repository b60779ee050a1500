import type { ClusterRecord, TransferRecord } from "@airfield/db";
import { isCancellable, isUnderWay, type TransferPhase } from "@airfield/domain";
import { failureOf } from "../../../backups/failure.ts";
import { interruptsReconcile } from "../../../engine/context.ts";
import type { Lease } from "../../../engine/lease.ts";
import type { ReconcilerServices } from "../../../ports.ts";
import { TransferContext } from "./context.ts";
import { copyData, maxAttempts } from "./copy.ts";
import { nextTransferLook } from "./effects.ts";
import { awaitStart, revert } from "./endings.ts";
import { advanceTarget, checkBackup, takeTurn } from "./prepare.ts";
import { switchOver } from "./switch.ts";

/** A move begins queued and a restore begins checking. Each is safe to repeat, and stays in its phase to wait. */
const phases: Partial<Record<TransferPhase, (ctx: TransferContext) => Promise<void>>> = {
  queued: takeTurn,
  checking: checkBackup,
  advancing: advanceTarget,
  copying: copyData,
  switching: switchOver,
  starting: awaitStart,
  reverting: revert,
};

async function noteFailure(ctx: TransferContext, error: unknown): Promise<void> {
  ctx.log.warn({ error, phase: ctx.transfer.phase }, "a phase of a restore or move failed");
  const { message, final } = failureOf(error);
  const { phase, attempts: before } = ctx.transfer;
  // The copy counts its attempts as they begin, since a crash has to count too.
  const attempts = phase === "copying" ? before : before + 1;
  if (isCancellable(ctx.transfer) && (final || attempts >= maxAttempts)) return ctx.enter("reverting", message);
  // While it goes back, the message stays the reason for that.
  await ctx.record("note a failure", () => (phase === "reverting" ? { attempts } : { attempts, message }));
}

async function runPhase(ctx: TransferContext): Promise<void> {
  const { phase, cancelledBy } = ctx.transfer;
  if (cancelledBy !== null && isCancellable(ctx.transfer))
    return ctx.enter("reverting", `${cancelledBy} cancelled it.`);
  try {
    await phases[phase]?.(ctx);
  } catch (error) {
    if (interruptsReconcile(error)) throw error;
    await noteFailure(ctx, error);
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
  const ctx = new TransferContext(services, cluster, lease, transfer);
  let entered: boolean;
  do {
    const { phase } = ctx.transfer;
    await runPhase(ctx);
    entered = ctx.transfer.phase !== phase;
  } while (entered && !["copying", "starting"].includes(ctx.transfer.phase));

  const after = await services.store.clusters.find(id);
  if (after?.deletionRequestedAt !== null) return null;
  if (!holdsCluster(ctx.transfer, entered)) return ordinaryPass(after);
  const next = { nextReconcileAt: nextTransferLook(after), nextRenewalAt: null, attempts: 0 };
  const { requeued } = await ctx.commit("plan the next pass", (tx) => tx.schedule.plan(id, after.wakeCount, next));
  return requeued ? new Date() : next.nextReconcileAt;
}
