import { type ClusterRecord, eraseCluster } from "@airfield/db";
import {
  addSeconds,
  deletionRules,
  formatDuration,
  leftoversOf,
  type ObservedStatus,
  pendingTeardown,
  sameJson,
  stampConditions,
  systemActor,
} from "@airfield/domain";
import { requeueClusters } from "../../../datastores/requeue.ts";
import { withLease } from "../../../engine/lease.ts";
import { enqueueAt, retryAfter } from "../../../engine/schedule.ts";
import { runSteps, type StepOutcome, stepStatuses } from "../../../engine/step.ts";
import type { ReconcilerServices } from "../../../ports.ts";
import { TeardownContext, teardown } from "./steps.ts";

interface Holdup {
  step: string;
  reason: string;
  message: string;
  failed: boolean;
}

function holdupOf(outcomes: readonly StepOutcome[]): Holdup | undefined {
  for (const { name: step, result } of outcomes) {
    if (result.state === "blocked") return { step, reason: result.reason, message: result.message, failed: true };
    if (result.state === "waiting") return { step, reason: "InProgress", message: result.message, failed: false };
  }
  return undefined;
}

function statusAfter({ status }: ClusterRecord, outcomes: readonly StepOutcome[], holdup?: Holdup): ObservedStatus {
  const { reason = "InProgress", message = "" } = holdup ?? {};
  const reports = [
    { type: "Ready", status: "False", reason: "Deleting", message: "The cluster is being deleted." },
    { type: "Deleted", status: "False", reason, message },
  ] as const;
  return {
    ...status,
    phase: "Deleting",
    components: [],
    conditions: stampConditions(status.conditions, [...reports], new Date()),
    steps: [...stepStatuses(status.steps, outcomes), ...pendingTeardown.slice(outcomes.length)],
  };
}

async function erase(ctx: TeardownContext, status: ObservedStatus, reason: string): Promise<void> {
  const { cluster, services } = ctx;
  // Not `commit`: the organisation's lock has to come before the cluster's.
  await ctx.effect("destroySecrets", (epoch) =>
    services.store.transaction(async (tx) => {
      await tx.organizations.lock(cluster.organizationId);
      await tx.leases.fence(cluster.id, epoch);
      const unverified = (await tx.placements.ofClusters(cluster.id)).filter(({ id }) => !ctx.verified.has(id));
      const leftovers = leftoversOf({ ...cluster, status }, unverified, ctx.policy);
      await eraseCluster(tx, cluster, { leftovers, reason, decidedBy: systemActor.name, note: ctx.notes.join(" ") });
    }),
  );
  ctx.log.info({}, "a cluster was deleted");
  // There may be room for one of them now.
  await requeueClusters(services);
}

/** Returns when to go on, or null once the cluster is gone. */
async function attempt(ctx: TeardownContext, requestedAt: Date): Promise<Date | null> {
  const { cluster, services } = ctx;
  const outcomes = (await runSteps(teardown, ctx)).map(
    (outcome): StepOutcome =>
      ctx.passedOver.has(outcome.name) ? { ...outcome, result: { state: "pending" } } : outcome,
  );
  const holdup = holdupOf(outcomes);
  const status = statusAfter(cluster, outcomes, holdup);
  const lost = ctx.passedOver.size > 0 ? "region" : "datastore";
  if (holdup === undefined) return erase(ctx, status, `Its ${lost} was declared lost.`).then(() => null);

  const now = new Date();
  const { orphanAfterSeconds } = deletionRules(cluster.spec, services.settings);
  const orphanAt = orphanAfterSeconds === null ? null : addSeconds(requestedAt, orphanAfterSeconds);
  const stuckAt = addSeconds(requestedAt, services.settings.AIRFIELD_DELETION_STUCK_AFTER);
  const { step, reason, message, failed } = holdup;
  if (orphanAt !== null && orphanAt <= now && (failed || stuckAt <= now)) {
    const why = `The deletion policy gave up after ${formatDuration(orphanAfterSeconds ?? 0)} (${reason}).`;
    return erase(ctx, status, why).then(() => null);
  }

  const attempts = cluster.attempts + (failed ? 1 : 0);
  const deadlines = [stuckAt, orphanAt ?? now].filter((time) => time > now);
  // Deletions that wait for one store share its backoff, up to the cap. Its return wakes them all.
  const crowd = failed ? await services.store.deletions.countWaitingWith(cluster.id) : 0;
  const retryAt = retryAfter(outcomes, cluster.attempts + Math.log2(Math.max(1, crowd)), now).at ?? now;
  const nextReconcileAt = new Date(Math.min(...[retryAt, ...deadlines].map(Number)));
  const becomesStuck = cluster.stuckSince === null && stuckAt <= now;
  return ctx.commit("teardown status", async (tx) => {
    if (becomesStuck || !sameJson(status, cluster.status)) {
      await tx.clusters.update(cluster.id, { status, stuckSince: becomesStuck ? now : undefined });
    }
    if (failed)
      await tx.deletions.recordAttempt(cluster.id, { number: attempts, step, reason, message, at: now.toISOString() });
    // The row is held, so a wake can only have come before this; it keeps its time, and the attempt still counts.
    const wakeCount = await tx.deletions.wakeCount(cluster.id);
    const at = wakeCount === cluster.wakeCount ? nextReconcileAt : now;
    await tx.schedule.plan(cluster.id, wakeCount, { nextReconcileAt: at, nextRenewalAt: null, attempts });
    if (becomesStuck) {
      await tx.events.appendForCluster(cluster, "cluster.deletion_stuck", `The deletion is stuck. ${message}`, {
        step,
        reason,
      });
    }
    return at;
  });
}

/** One attempt at a cluster whose deletion was asked for. It does nothing to any other cluster. */
export async function tearDown(services: ReconcilerServices, clusterId: string): Promise<void> {
  const { store } = services;
  if (!(await store.deletions.isDue(clusterId, new Date()))) return;
  const next = await withLease(services, clusterId, async (lease) => {
    const cluster = await store.clusters.find(clusterId);
    if (!cluster?.deletionRequestedAt) return null;
    return attempt(new TeardownContext(services, cluster, lease), cluster.deletionRequestedAt);
  });
  if (next === "busy") enqueueAt(services, "teardown", clusterId, new Date(Date.now() + 500));
  else if (next !== "lost") enqueueAt(services, "teardown", clusterId, next);
}
