import { isDeepStrictEqual } from "node:util";
import type { ClusterRecord, NextReconcile, Repositories } from "@airfield/db";
import { isPooled, isUnderWay, type ObservedStatus } from "@airfield/domain";
import { meterControlPlane, noteService } from "../changes/metering.ts";
import { LeaseNeeded } from "../engine/context.ts";
import { findingsOf } from "../engine/findings.ts";
import { type Lease, withLease } from "../engine/lease.ts";
import { earliest, enqueueAt, retryAfter } from "../engine/schedule.ts";
import { runSteps, type StepOutcome } from "../engine/step.ts";
import type { ReconcilerServices } from "../ports.ts";
import { authorityExpiries } from "./conditions/authorities.ts";
import { ClusterContext } from "./context.ts";
import { gatherFacts } from "./facts.ts";
import { type Mode, modeOf } from "./mode.ts";
import { followSchedule } from "./operations/sleep/schedule.ts";
import { advanceTransfer, nextTransferCheck } from "./operations/transfer/run.ts";
import { goodSpecs } from "./specs.ts";
import { deriveStatus, type Verdict } from "./status.ts";
import { giveBackBootSlot } from "./steps/boot-slot.ts";
import { awaitBootSlot, startApiServer } from "./steps/control-plane.ts";
import { transitions } from "./transitions.ts";
import { workflow } from "./workflow.ts";

function nextReconcile(ctx: ClusterContext, mode: Mode, outcomes: readonly StepOutcome[]): NextReconcile {
  const { cluster, facts, now } = ctx;
  const { credentials = facts.credentials } = findingsOf(outcomes);
  const { at, attempts } = retryAfter(outcomes, cluster.attempts, ctx.services.clock.now());
  // What was due and could not be done is retried with backoff; left standing here, the sweep would spin on it.
  const ahead = (time: Date | null): boolean => time !== null && time > now;
  const retirements = cluster.hostnames.map(({ retiresAt }) => retiresAt).filter(ahead);
  const warnings = authorityExpiries(credentials).flatMap(({ warnAt, notAfter }) => [warnAt, notAfter]);
  const renewals = [...credentials.map(({ renewAt }) => renewAt), ...warnings].filter(ahead);
  return {
    nextReconcileAt: earliest([at, cluster.scheduledAt, nextTransferCheck(cluster, now), ...retirements]),
    nextRenewalAt: mode === "abandoned" ? null : earliest(renewals),
    attempts,
  };
}

function hasReadyServer({ components }: ObservedStatus): boolean {
  return components.some(({ name, ready }) => name === "apiServer" && ready > 0);
}

async function save(tx: Repositories, ctx: ClusterContext, { status, running, upgradeIsOver }: Verdict): Promise<void> {
  const { cluster } = ctx;
  // A warm control plane is first ready for its owner. Until then it gets no add-ons, and nothing watches it.
  const owned = !isPooled(cluster);
  if (running && owned) await meterControlPlane(tx, cluster, ctx.spec.replicas);
  const mode = modeOf(ctx.facts);
  if (cluster.firstReadyAt && mode !== "asleep" && hasReadyServer(status) !== hasReadyServer(cluster.status)) {
    const fault = mode === "switching" ? "Restarting" : "NotReady";
    await noteService(tx, cluster, hasReadyServer(status) ? "serving" : fault);
  }
  if (status.phase === "Sleeping") await tx.meters.sleep(cluster);
  if (upgradeIsOver && cluster.upgrade) await tx.upgrades.finish(cluster.id);
  if (isDeepStrictEqual(status, cluster.status)) return;
  const firstReadyAt = cluster.firstReadyAt === null && status.phase === "Ready" && owned ? tx.clock.now() : undefined;
  await tx.clusters.update(cluster.id, { status, firstReadyAt, ...goodSpecs(cluster, status) });
  for (const { type, message, data } of transitions(cluster, status)) {
    await tx.events.appendForCluster(cluster, type, message, data);
  }
}

function isBooting({ name, result }: StepOutcome): boolean {
  return result.state === "waiting" && [awaitBootSlot.name, startApiServer.name].includes(name);
}

/** Facts, steps, status. Returns when to do so again. */
async function converge(services: ReconcilerServices, row: ClusterRecord, lease?: Lease): Promise<Date | null> {
  const facts = await gatherFacts(services, row);
  const ctx = new ClusterContext(services, facts, lease);
  const { cluster, now } = facts;
  if (await followSchedule(ctx)) return now;

  const mode = modeOf(facts);
  const outcomes = await runSteps(workflow(mode, facts), ctx);
  const verdict = deriveStatus(mode, facts, outcomes);
  if (!outcomes.some(isBooting)) await giveBackBootSlot(ctx);

  const { status } = verdict;
  const next = nextReconcile(ctx, mode, outcomes);
  const upgradeEnds = verdict.upgradeIsOver && cluster.upgrade !== null;
  // A rollback begins, or what waited for the upgrade has its turn.
  if (upgradeEnds || status.failedGeneration !== cluster.status.failedGeneration) next.nextReconcileAt = now;
  const { nextReconcileAt, nextRenewalAt, attempts } = cluster;
  const same = isDeepStrictEqual([status, next], [cluster.status, { nextReconcileAt, nextRenewalAt, attempts }]);
  if (same) return null;

  const at = await ctx.commit("write the status", async (tx) => {
    const { requeued } = await tx.schedule.plan(cluster.id, cluster.wakeCount, next);
    if (requeued) {
      const latest = await tx.clusters.lifeOf(await tx.clusters.get(cluster.id));
      // Nothing may follow the deletion request but teardown, least of all "ready".
      if (latest.deletionRequestedAt !== null) return null;
      // Nor may a reconcile that began before a suspension start the meter again.
      if (latest.suspension && !cluster.suspension) return now;
    }
    await save(tx, ctx, verdict);
    return requeued ? now : next.nextReconcileAt;
  });
  if (status.phase !== cluster.status.phase) {
    const { reason } = status.conditions.find(({ type }) => type === "Ready") ?? {};
    ctx.log.info({ from: cluster.status.phase, to: status.phase, reason }, "a cluster changes phase");
    // Its store may be the root cause, and not yet known to be.
    if (status.phase === "Degraded" && facts.placement)
      await services.jobs.enqueue("datastores", facts.placement.datastore.id);
  }
  return at;
}

/** Tries without the lease, since taking that is a write too. */
async function isConverged(services: ReconcilerServices, cluster: ClusterRecord): Promise<boolean> {
  const due = earliest([cluster.nextReconcileAt, cluster.nextRenewalAt]);
  if (isUnderWay(cluster.transfer) || (due !== null && due <= services.clock.now())) return false;
  if (!["Ready", "Sleeping", "Suspended"].includes(cluster.status.phase)) return false;
  try {
    await converge(services, cluster);
    return true;
  } catch (error) {
    if (error instanceof LeaseNeeded) return false;
    throw error;
  }
}

/** Closes as much of the gap between a cluster's spec and what exists as can be closed now. */
export async function reconcile(services: ReconcilerServices, clusterId: string): Promise<void> {
  const { store } = services;
  const read = async (): Promise<ClusterRecord | undefined> => {
    const cluster = await store.clusters.find(clusterId);
    return cluster?.deletionRequestedAt === null ? cluster : undefined;
  };
  const seen = await read();
  if (seen === undefined || (await isConverged(services, seen))) return;
  const next = await withLease(services, clusterId, async (lease) => {
    const cluster = await read();
    const at = cluster ? await converge(services, cluster, lease) : null;
    if (!cluster || !isUnderWay(cluster.transfer)) return at;
    const moved = await advanceTransfer(services, cluster, lease, (row) => converge(services, row, lease));
    return moved ? services.clock.now() : at;
  });
  // The holder may have read the cluster before whatever caused this job.
  if (next === "busy" || next === "lost") await store.schedule.requeue(clusterId);
  else enqueueAt(services, "provision", clusterId, next);
}
