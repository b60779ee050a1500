import {
  addSeconds,
  deletionRules,
  formatDuration,
  isStepDone,
  leftoversOf,
  type ObservedStatus,
  sameJson,
  systemActor,
} from "@airfield/domain";
import { eraseCluster } from "../changes/erase-cluster.ts";
import { requeueClusters } from "../datastores/requeue.ts";
import { type Findings, findingsOf } from "../engine/findings.ts";
import { withLease } from "../engine/lease.ts";
import { earliest, enqueueAt, retryAfter } from "../engine/schedule.ts";
import { runSteps, type StepOutcome } from "../engine/step.ts";
import type { ReconcilerServices } from "../ports.ts";
import { ClusterContext } from "./context.ts";
import { gatherFacts } from "./facts.ts";
import { backUpAhead } from "./operations/final-backup.ts";
import { isPassedOver, needsRuntime } from "./operations/teardown.ts";
import { deriveStatus } from "./status.ts";
import { workflow } from "./workflow.ts";

/** Destroys the keys, in the transaction that removes the cluster. What was not seen gone goes on record. */
async function erase(ctx: ClusterContext, status: ObservedStatus, { purged }: Findings, reason: string): Promise<null> {
  const { cluster, services } = ctx;
  const { policy } = deletionRules(cluster.spec, services.settings);
  // Not `commit`: the organisation's lock has to come before the cluster's.
  await ctx.effect("destroySecrets", (epoch) =>
    services.store.transaction(async (tx) => {
      await tx.organizations.lock(cluster.organizationId);
      await tx.leases.fence(cluster.id, epoch);
      const placements = await tx.placements.ofClusters(cluster.id);
      const unverified = placements.filter(({ id }) => !purged?.placementIds.includes(id));
      const leftovers = leftoversOf({ ...cluster, status }, unverified, policy);
      const note = purged?.notes.join(" ");
      await eraseCluster(tx, cluster, { leftovers, reason, decidedBy: systemActor.name, note });
    }),
  );
  ctx.log.info({}, "a cluster was deleted");
  // There may be room for one of them now.
  await requeueClusters(services);
  return null;
}

/** Returns when to go on, or null once the cluster is gone. */
async function attempt(ctx: ClusterContext, requestedAt: Date): Promise<Date | null> {
  const { cluster, services, facts } = ctx;
  const outcomes = (await runSteps(workflow("deleting", facts), ctx)).map(
    (outcome): StepOutcome =>
      isPassedOver(ctx, outcome.name) ? { ...outcome, result: { state: "pending" } } : outcome,
  );
  const { status } = deriveStatus("deleting", facts, outcomes);
  const found = findingsOf(outcomes);
  const step = status.steps.find(({ state }) => state === "blocked" || state === "running");
  if (step === undefined) {
    const lost = outcomes.some(({ result }) => result.state === "pending") ? "region" : "datastore";
    return erase(ctx, status, found, `Its ${lost} was declared lost.`);
  }

  const now = services.clock.now();
  const { orphanAfterSeconds } = deletionRules(cluster.spec, services.settings);
  const orphanAt = orphanAfterSeconds === null ? null : addSeconds(requestedAt, orphanAfterSeconds);
  const stuckAt = addSeconds(requestedAt, services.settings.AIRFIELD_DELETION_STUCK_AFTER);
  const failed = step.state === "blocked";
  const { reason = "", message = "" } = status.conditions.find(({ type }) => type === "Deleted") ?? {};
  const savingAhead = needsRuntime(step.name) && (failed || stuckAt <= now) && (await backUpAhead(ctx));
  // A large backup takes its time, and ends by itself.
  const hangs = stuckAt <= now && step.name !== "takeFinalBackup";
  if (orphanAt !== null && orphanAt <= now && (failed || hangs) && !savingAhead) {
    const why = `The deletion policy gave up after ${formatDuration(orphanAfterSeconds ?? 0)} (${reason}).`;
    return erase(ctx, status, found, why);
  }

  const attempts = cluster.attempts + (failed ? 1 : 0);
  // Deletions that wait for one store share its backoff, up to the cap. Its return requeues them all.
  const crowd = failed ? await services.store.deletions.countWaitingWith(cluster.id) : 0;
  const retryAt = retryAfter(outcomes, cluster.attempts + Math.log2(Math.max(1, crowd)), now).at ?? now;
  const nextReconcileAt = earliest([retryAt, ...[stuckAt, orphanAt ?? now].filter((time) => time > now)]);
  const becomesStuck = cluster.stuckSince === null && stuckAt <= now;
  const cause = { step: step.name, reason };
  return ctx.commit("teardown status", async (tx) => {
    if (becomesStuck || !sameJson(status, cluster.status))
      await tx.clusters.update(cluster.id, { status, stuckSince: becomesStuck ? now : undefined });
    if (isStepDone(status.steps, "stopControlPlane")) await tx.revocations.markInForce({ clusterId: cluster.id });
    if (failed)
      await tx.deletions.recordAttempt(cluster.id, { number: attempts, ...cause, message, at: now.toISOString() });
    // The row is held, so a requeue can only have come before this; it keeps its time, and the attempt still counts.
    const wakeCount = await tx.deletions.wakeCount(cluster.id);
    const at = wakeCount === cluster.wakeCount ? nextReconcileAt : now;
    await tx.schedule.plan(cluster.id, wakeCount, { nextReconcileAt: at, nextRenewalAt: null, attempts });
    if (becomesStuck)
      await tx.events.appendForCluster(cluster, "cluster.deletion_stuck", `The deletion is stuck. ${message}`, cause);
    return at;
  });
}

/** One attempt at a cluster whose deletion was asked for. It does nothing to any other cluster. */
export async function tearDown(services: ReconcilerServices, clusterId: string): Promise<void> {
  const { store, clock } = services;
  if (!(await store.deletions.isDue(clusterId, clock.now()))) return;
  const next = await withLease(services, clusterId, async (lease) => {
    const cluster = await store.clusters.find(clusterId);
    if (!cluster?.deletionRequestedAt) return null;
    const ctx = new ClusterContext(services, await gatherFacts(services, cluster), lease);
    return attempt(ctx, cluster.deletionRequestedAt);
  });
  if (next !== "lost")
    enqueueAt(services, "teardown", clusterId, next === "busy" ? addSeconds(clock.now(), 0.5) : next);
}
