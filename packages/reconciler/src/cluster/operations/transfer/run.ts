import type { ClusterRecord } from "@airfield/db";
import { isCancellable, isUnderWay, type TransferPhase } from "@airfield/domain";
import { failureOf } from "../../../backups/failure.ts";
import { backoffMs } from "../../../engine/backoff.ts";
import { interruptsReconcile } from "../../../engine/context.ts";
import type { Lease } from "../../../engine/lease.ts";
import type { ReconcilerServices } from "../../../ports.ts";
import { gatherFacts } from "../../facts.ts";
import { TransferContext } from "./context.ts";
import { copyData, maxAttempts } from "./copy.ts";
import { awaitStart, revert } from "./endings.ts";
import { advanceTarget, checkBackup, takeTurn } from "./prepare.ts";
import { saveSource } from "./save.ts";
import { switchOver } from "./switch.ts";

const checkMs = { idle: 30_000, slow: 2000, working: 200 };
const yieldMs = 500;

/**
 * A move begins queued and a restore begins checking. Each is safe to repeat, and stays in its phase to wait. One that
 * `yields` can take hours and leaves the processes alone, so the cluster goes on being reconciled beside it.
 */
const phases: Partial<Record<TransferPhase, { run(ctx: TransferContext): Promise<void>; yields?: true }>> = {
  queued: { run: takeTurn },
  checking: { run: checkBackup, yields: true },
  advancing: { run: advanceTarget, yields: true },
  saving: { run: saveSource },
  copying: { run: copyData, yields: true },
  switching: { run: switchOver },
  starting: { run: awaitStart },
  reverting: { run: revert },
};

export function nextTransferCheck({ transfer, status }: ClusterRecord, now: Date): Date | null {
  if (transfer === null || !isUnderWay(transfer)) return null;
  const { phase, attempts } = transfer;
  const starting = phase === "starting";
  const idle = phase === "queued" || transfer.awaitsDecision || (starting && status.phase === "Suspended");
  const usual = phase === "saving" || (starting && status.phase === "Degraded") ? checkMs.slow : checkMs.working;
  return new Date(now.getTime() + (idle ? checkMs.idle : attempts > 0 ? backoffMs(attempts + 2) : usual));
}

async function noteFailure(ctx: TransferContext, error: unknown): Promise<void> {
  if (interruptsReconcile(error)) throw error;
  ctx.log.warn({ error, phase: ctx.transfer.phase }, "a phase of a restore or move failed");
  const { message, final } = failureOf(error);
  const { phase, attempts: before } = ctx.transfer;
  // The copy counts its attempts as they begin, since a crash has to count too.
  const attempts = phase === "copying" ? before : before + 1;
  if (isCancellable(ctx.transfer) && (final || attempts >= maxAttempts)) return ctx.enter("reverting", message);
  // While it goes back, the message stays the reason for that.
  await ctx.record("note a failure", () => (phase === "reverting" ? { attempts } : { attempts, message }));
}

type Converge = (cluster: ClusterRecord) => Promise<unknown>;

/** Whatever requeues the cluster, such as a revocation or a suspension, does not wait for the phase to end. */
async function reconcileUntil(
  ended: AbortSignal,
  ctx: TransferContext,
  seenCount: number,
  converge: Converge,
): Promise<void> {
  const { store, clock } = ctx.services;
  for (let seen = seenCount; ; ) {
    await clock.sleep(yieldMs, ended);
    const cluster = ended.aborted ? undefined : await store.clusters.find(ctx.cluster.id);
    if (cluster?.deletionRequestedAt !== null) return;
    const due = cluster.wakeCount !== seen || cluster.status.steps.some(({ state }) => state === "running");
    seen = cluster.wakeCount;
    if (due)
      await converge(cluster).catch((error: unknown) => ctx.log.warn({ error }, "a reconcile beside a copy failed"));
  }
}

/** Runs the present phase, for a cluster that has just been reconciled as `reconciled`. Says whether there is a next. */
export async function advanceTransfer(
  services: ReconcilerServices,
  reconciled: ClusterRecord,
  lease: Lease,
  converge: Converge,
): Promise<boolean> {
  const cluster = await services.store.clusters.find(reconciled.id);
  if (cluster?.deletionRequestedAt !== null || cluster.transfer === null) return false;
  const ctx = new TransferContext(services, await gatherFacts(services, cluster), lease, cluster.transfer);
  const { phase, cancelledBy } = cluster.transfer;
  if (cancelledBy !== null && isCancellable(cluster.transfer))
    await ctx.enter("reverting", `${cancelledBy} cancelled it.`);
  else {
    const ended = new AbortController();
    const beside = phases[phase]?.yields && reconcileUntil(ended.signal, ctx, reconciled.wakeCount, converge);
    const work = phases[phase]?.run(ctx).catch((error: unknown) => noteFailure(ctx, error));
    // Both end before the lease does.
    await Promise.allSettled([work?.finally(() => ended.abort()), beside]);
    await work;
  }
  return ctx.transfer.phase !== phase;
}
