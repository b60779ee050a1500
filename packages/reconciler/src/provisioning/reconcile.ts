import { isDeepStrictEqual } from "node:util";
import type { ClusterRecord, NextPass, Repositories } from "@airfield/db";
import { isPooled, type ObservedStatus, type Suspension } from "@airfield/domain";
import { meterReadyCluster } from "../billing/metering.ts";
import { assessSuspended, whileSuspended } from "../billing/suspended.ts";
import { giveBackBootSlot } from "../boots/slot.ts";
import { recoverySteps } from "../deadlock/window.ts";
import { type Lease, withLease } from "../engine/lease.ts";
import { LeaseNeeded } from "../engine/pass.ts";
import { hintAt, retryAfter } from "../engine/schedule.ts";
import { runSteps, type StepOutcome } from "../engine/step.ts";
import type { ReconcilerServices } from "../services.ts";
import { assessAsleep } from "../sleep/assess.ts";
import { followSchedule } from "../sleep/schedule.ts";
import { needsEndpoint, whileAsleep, whileSuspendedWithoutEndpoint } from "../sleep/steps.ts";
import { nextTransferLook } from "../transfers/effects.ts";
import { withTransfer } from "../transfers/run.ts";
import { isAbandoned, stopAbandoned } from "./abandoned.ts";
import { authorityExpiries } from "./authority-expiry.ts";
import { awaitBootSlot, startApiServer } from "./control-plane.ts";
import { ProvisionPass } from "./provision-pass.ts";
import { goodSpecs } from "./rollback.ts";
import { rotationSteps } from "./rotation.ts";
import { tendRunningVersion } from "./running-version.ts";
import { type Assessment, assess } from "./status.ts";
import { provisioning } from "./steps.ts";
import { transitions } from "./transitions.ts";

function earliest(times: (Date | null)[]): Date | null {
  const known = times.flatMap((time) => time?.getTime() ?? []);
  return known.length === 0 ? null : new Date(Math.min(...known));
}

function nextPass(pass: ProvisionPass, outcomes: readonly StepOutcome[]): NextPass {
  const { cluster, vault, now } = pass;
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
  pass: ProvisionPass,
  suspension: Suspension | null,
): Promise<Assessment & { outcomes: StepOutcome[] }> {
  const asleep = pass.cluster.asleepSince !== null;
  if (suspension) {
    const steps = asleep && !needsEndpoint(pass) ? whileSuspendedWithoutEndpoint : whileSuspended;
    const outcomes = await runSteps(steps, pass);
    return { outcomes, ...assessSuspended(pass, outcomes, suspension) };
  }
  if (asleep) {
    const outcomes = await runSteps(whileAsleep(pass), pass);
    return { outcomes, ...(await assessAsleep(pass, outcomes)) };
  }
  const outcomes = await runSteps(
    [...provisioning, ...(await rotationSteps(pass)), ...(await recoverySteps(pass))],
    pass,
  );
  await tendRunningVersion(pass, outcomes);
  return { outcomes, ...(await assess(pass, outcomes)) };
}

/** Returns when to look again. */
async function runPass(services: ReconcilerServices, cluster: ClusterRecord, lease?: Lease): Promise<Date | null> {
  const pass = new ProvisionPass(services, cluster, lease);
  const { suspension } = await services.store.accounts.get(cluster.organizationId);
  if (await followSchedule(pass)) return pass.now;
  if (!suspension && cluster.asleepSince === null && isAbandoned(cluster)) return stopAbandoned(pass);
  const { outcomes, status, rollingBack } = await work(pass, suspension);
  if (!outcomes.some(isBooting)) await giveBackBootSlot(pass);
  const next = { ...nextPass(pass, outcomes), ...(rollingBack ? { nextReconcileAt: pass.now } : {}) };
  const { nextReconcileAt, nextRenewalAt, attempts } = cluster;
  const statusChanged = !isDeepStrictEqual(status, cluster.status);
  if (!statusChanged && isDeepStrictEqual(next, { nextReconcileAt, nextRenewalAt, attempts })) return null;

  return pass.commit("write the status", async (tx) => {
    // Nothing may follow the deletion request but teardown, least of all "ready".
    if ((await tx.clusters.get(cluster.id)).deletionRequestedAt !== null) return null;
    // Nor may a pass that began before a suspension start the meter again.
    if (!suspension && (await tx.accounts.get(cluster.organizationId)).suspension) return pass.now;
    if (status.phase === "Ready" && !isPooled(cluster)) await meterReadyCluster(tx, pass);
    if (status.phase === "Sleeping") await tx.meters.sleep(cluster);
    if (statusChanged) await writeStatus(tx, cluster, status);
    const { wokenMeanwhile } = await tx.schedule.plan(cluster.id, cluster.wakeCount, next);
    if (status.phase !== cluster.status.phase) {
      const { reason } = status.conditions.find(({ type }) => type === "Ready") ?? {};
      pass.log.info({ from: cluster.status.phase, to: status.phase, reason }, "a cluster changes phase");
    }
    return wokenMeanwhile ? pass.now : next.nextReconcileAt;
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
  if (next === "busy" || next === "lost") await store.schedule.wake(clusterId);
  else hintAt(services, "provision", clusterId, next);
}
