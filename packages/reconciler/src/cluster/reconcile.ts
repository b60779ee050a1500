import { isDeepStrictEqual } from "node:util";
import type { ClusterRecord, NextPass, Repositories } from "@airfield/db";
import { isPooled, type ObservedStatus, type Suspension } from "@airfield/domain";
import { LeaseNeeded } from "../engine/context.ts";
import { type Lease, withLease } from "../engine/lease.ts";
import { enqueueAt, retryAfter } from "../engine/schedule.ts";
import { runSteps, type StepOutcome } from "../engine/step.ts";
import type { ReconcilerServices } from "../ports.ts";
import { isAbandoned, stopAbandoned } from "./abandoned.ts";
import { assessAsleep } from "./asleep.ts";
import { authorityExpiries } from "./conditions/authorities.ts";
import { ClusterContext } from "./context.ts";
import { meterReadyCluster } from "./metering.ts";
import { recoverySteps } from "./operations/recovery/window.ts";
import { rotationSteps } from "./operations/rotation.ts";
import { followSchedule } from "./operations/sleep/schedule.ts";
import { needsEndpoint, whileAsleep, whileSuspendedWithoutEndpoint } from "./operations/sleep/steps.ts";
import { nextTransferLook } from "./operations/transfer/effects.ts";
import { withTransfer } from "./operations/transfer/run.ts";
import { goodSpecs } from "./rollback.ts";
import { type Assessment, assess } from "./status.ts";
import { giveBackBootSlot } from "./steps/boot-slot.ts";
import { awaitBootSlot, startApiServer } from "./steps/control-plane.ts";
import { tendRunningVersion } from "./steps/running-version.ts";
import { assessSuspended, whileSuspended } from "./suspended.ts";
import { transitions } from "./transitions.ts";
import { provisioning } from "./workflow.ts";

function earliest(times: (Date | null)[]): Date | null {
  const known = times.flatMap((time) => time?.getTime() ?? []);
  return known.length === 0 ? null : new Date(Math.min(...known));
}

function nextPass(ctx: ClusterContext, outcomes: readonly StepOutcome[]): NextPass {
  const { cluster, vault, now } = ctx;
  // What was due and could not be done is retried with backoff; left standing here, the sweep would spin on it.
  const ahead = (time: Date | null): boolean => time !== null && time > now;
  const retry = retryAfter(outcomes, cluster.attempts, new Date());
  const renewals = vault.records.map(({ renewAt }) => renewAt);
  const warnings = authorityExpiries(vault).flatMap(({ warnAt, notAfter }) => [warnAt, notAfter]);
  return {
    nextReconcileAt: earliest([
      retry.at,
      cluster.scheduledAt,
      nextTransferLook(cluster),
      ...cluster.hostnames.map(({ retiresAt }) => retiresAt).filter(ahead),
    ]),
    nextRenewalAt: earliest([...renewals, ...warnings].filter(ahead)),
    attempts: retry.attempts,
  };
}

async function writeStatus(tx: Repositories, cluster: ClusterRecord, status: ObservedStatus): Promise<void> {
  // A pooled plane is first ready for its owner. Until then it gets no add-ons, and nothing watches it.
  const firstReady = cluster.firstReadyAt === null && status.phase === "Ready" && !isPooled(cluster);
  await tx.clusters.update(cluster.id, {
    status,
    firstReadyAt: firstReady ? new Date() : undefined,
    ...goodSpecs(cluster, status),
  });
  for (const { type, message, data } of transitions(cluster, status)) {
    await tx.events.appendForCluster(cluster, type, message, data);
  }
}

function isBooting({ name, result }: StepOutcome): boolean {
  return result.state === "waiting" && [awaitBootSlot.name, startApiServer.name].includes(name);
}

/** A suspension outranks sleep, so nothing that wakes a cluster can start a suspended one. */
async function work(
  ctx: ClusterContext,
  suspension: Suspension | null,
): Promise<Assessment & { outcomes: StepOutcome[] }> {
  const asleep = ctx.cluster.asleepSince !== null;
  if (suspension) {
    const steps = asleep && !needsEndpoint(ctx) ? whileSuspendedWithoutEndpoint : whileSuspended;
    const outcomes = await runSteps(steps, ctx);
    return { outcomes, ...assessSuspended(ctx, outcomes, suspension) };
  }
  if (asleep) {
    const outcomes = await runSteps(whileAsleep(ctx), ctx);
    return { outcomes, ...(await assessAsleep(ctx, outcomes)) };
  }
  const outcomes = await runSteps([...provisioning, ...(await rotationSteps(ctx)), ...(await recoverySteps(ctx))], ctx);
  await tendRunningVersion(ctx, outcomes);
  return { outcomes, ...(await assess(ctx, outcomes)) };
}

/** Returns when to look again. */
async function runPass(services: ReconcilerServices, cluster: ClusterRecord, lease?: Lease): Promise<Date | null> {
  const ctx = new ClusterContext(services, cluster, lease);
  const { suspension } = await services.store.accounts.get(cluster.organizationId);
  if (await followSchedule(ctx)) return ctx.now;
  if (!suspension && cluster.asleepSince === null && isAbandoned(cluster)) return stopAbandoned(ctx);
  const { outcomes, status, rollingBack } = await work(ctx, suspension);
  if (!outcomes.some(isBooting)) await giveBackBootSlot(ctx);
  const next = { ...nextPass(ctx, outcomes), ...(rollingBack ? { nextReconcileAt: ctx.now } : {}) };
  const { nextReconcileAt, nextRenewalAt, attempts } = cluster;
  const statusChanged = !isDeepStrictEqual(status, cluster.status);
  if (!statusChanged && isDeepStrictEqual(next, { nextReconcileAt, nextRenewalAt, attempts })) return null;

  return ctx.commit("write the status", async (tx) => {
    // Nothing may follow the deletion request but teardown, least of all "ready".
    if ((await tx.clusters.get(cluster.id)).deletionRequestedAt !== null) return null;
    // Nor may a pass that began before a suspension start the meter again.
    if (!suspension && (await tx.accounts.get(cluster.organizationId)).suspension) return ctx.now;
    if (status.phase === "Ready" && !isPooled(cluster)) await meterReadyCluster(tx, ctx);
    if (status.phase === "Sleeping") await tx.meters.sleep(cluster);
    if (statusChanged) await writeStatus(tx, cluster, status);
    const { requeued } = await tx.schedule.plan(cluster.id, cluster.wakeCount, next);
    if (status.phase !== cluster.status.phase) {
      const { reason } = status.conditions.find(({ type }) => type === "Ready") ?? {};
      ctx.log.info({ from: cluster.status.phase, to: status.phase, reason }, "a cluster changes phase");
    }
    return requeued ? ctx.now : next.nextReconcileAt;
  });
}

async function isConverged(services: ReconcilerServices, cluster: ClusterRecord): Promise<boolean> {
  if (nextTransferLook(cluster) !== null) return false;
  const due = earliest([cluster.nextReconcileAt, cluster.nextRenewalAt]);
  if (!["Ready", "Sleeping", "Suspended"].includes(cluster.status.phase) || (due !== null && due <= new Date()))
    return false;
  try {
    await runPass(services, cluster);
    return true;
  } catch (error) {
    if (error instanceof LeaseNeeded) return false;
    throw error;
  }
}

/** One pass over one cluster: closes as much of the gap between its spec and what exists as can be closed now. */
export async function reconcile(services: ReconcilerServices, clusterId: string): Promise<void> {
  const { store } = services;
  const seen = await store.clusters.find(clusterId);
  if (seen === undefined || seen.deletionRequestedAt !== null || (await isConverged(services, seen))) return;

  const next = await withLease(services, clusterId, async (lease) => {
    const cluster = await store.clusters.find(clusterId);
    if (cluster?.deletionRequestedAt !== null) return null;
    return withTransfer(services, cluster, lease, (current) => runPass(services, current, lease));
  });
  // The holder may have looked before whatever caused this hint.
  if (next === "busy" || next === "lost") await store.schedule.requeue(clusterId);
  else enqueueAt(services, "provision", clusterId, next);
}
