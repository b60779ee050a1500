import type { ApplyJobRecord } from "@airfield/db";
import { KubernetesError } from "@airfield/k8s";
import { retryTime } from "../../engine/backoff.ts";
import { interruptsReconcile, LeaseNeeded } from "../../engine/context.ts";
import { type Lease, withLease } from "../../engine/lease.ts";
import { enqueueAt } from "../../engine/schedule.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { loadVault } from "../../tenant/vault.ts";
import { ApplyContext, Superseded } from "./context.ts";
import { converge } from "./pipeline.ts";
import { renderNextChart } from "./render-next.ts";
import { wantedSets } from "./sets.ts";
import { underWay } from "./summary.ts";

function scheduleAfter(ctx: ApplyContext, attemptsBefore: number): Pick<ApplyJobRecord, "retryAt" | "attempts"> {
  const held = ctx.sets.filter((set) => set.held !== undefined).map(({ name }) => name);
  const unfinished = underWay(ctx.ledger.all()).some(({ set }) => !held.includes(set));
  if (!ctx.failed && (!unfinished || (ctx.recheckAt !== null && !ctx.progressed)))
    return { retryAt: ctx.recheckAt, attempts: 0 };
  const attempts = ctx.failed || !ctx.progressed ? attemptsBefore + 1 : attemptsBefore;
  const { clock } = ctx.services;
  const retryAt = unfinished && ctx.progressed ? clock.now() : retryTime(clock, attempts);
  return { retryAt: ctx.recheckAt !== null && ctx.recheckAt < retryAt ? ctx.recheckAt : retryAt, attempts };
}

export async function openContext(
  services: ReconcilerServices,
  clusterId: string,
  lease?: Lease,
): Promise<ApplyContext | undefined> {
  const { store } = services;
  // Read first: a change that slips in after it makes the job due again.
  const inputs = await store.applyJobs.currentInputs(clusterId);
  const cluster = await store.clusters.find(clusterId);
  if (inputs === undefined || cluster === undefined) return undefined;
  const vault = await loadVault(services, clusterId);
  const [job, entries] = await Promise.all([store.applyJobs.find(clusterId), store.inventory.list(clusterId)]);
  const sets = await wantedSets(services, cluster, vault);
  const builtIn = new Set(entries.flatMap(({ set, bundleId }) => (bundleId === null ? [set] : [])));
  const turnedOff = [...builtIn].filter((name) => !sets.some((set) => set.name === name));
  sets.push(...turnedOff.map((name) => ({ name, objects: [] })));
  return new ApplyContext(services, { cluster, vault, inputs, job, sets, entries }, lease);
}

/** Returns when to check again. */
async function applyAll(ctx: ApplyContext, stopping: AbortSignal | undefined): Promise<Date | null> {
  const hangUp = (): void => void ctx.clients.close();
  stopping?.addEventListener("abort", hangUp);
  let waitingFor: string | undefined;
  try {
    await converge(ctx);
    await renderNextChart(ctx, stopping);
  } catch (error) {
    if (interruptsReconcile(error)) throw error;
    if (error instanceof Superseded || stopping?.aborted) return ctx.services.clock.now();
    const unreachable = error instanceof KubernetesError;
    if (!unreachable) ctx.services.log.error({ error, clusterId: ctx.cluster.id }, "an apply failed");
    // An outage has conditions of its own, and says nothing about drift.
    if (unreachable && !ctx.leased) return null;
    waitingFor = unreachable ? "The API server does not answer." : "The worker failed; its log has the cause.";
    ctx.failed = true;
  } finally {
    stopping?.removeEventListener("abort", hangUp);
    await ctx.clients.close();
  }
  const { inputs, job } = ctx.input;
  const schedule = scheduleAfter(ctx, job?.inputs === inputs ? job.attempts : 0);
  const whole = waitingFor === undefined && (!ctx.cutShort || ctx.failed);
  const checksDone = (whole ? job?.checksAsked : job?.checksDone) ?? 0;
  await ctx.save({ inputs, checksDone, ...schedule }, waitingFor);
  return schedule.retryAt;
}

async function isConverged(services: ReconcilerServices, clusterId: string, stopping?: AbortSignal): Promise<boolean> {
  try {
    const ctx = await openContext(services, clusterId);
    if (ctx !== undefined) await applyAll(ctx, stopping);
    return true;
  } catch (error) {
    if (error instanceof LeaseNeeded) return false;
    throw error;
  }
}

/** One reconcile over the objects that Airfield keeps inside a cluster. When all is in order it writes nothing, anywhere. */
export async function applyCluster(
  services: ReconcilerServices,
  clusterId: string,
  stopping?: AbortSignal,
): Promise<void> {
  const { applyJobs, applyLeases } = services.store;
  const [inputs, job] = await Promise.all([applyJobs.currentInputs(clusterId), applyJobs.find(clusterId)]);
  if (inputs === undefined || stopping?.aborted) return;
  const settled = job?.inputs === inputs && job.retryAt === null && job.checksDone === job.checksAsked;
  if (settled && (await isConverged(services, clusterId, stopping))) return;

  const leased = async (lease: Lease): Promise<Date | null> => {
    await applyJobs.begin(clusterId);
    try {
      const ctx = await openContext(services, clusterId, lease);
      return ctx ? await applyAll(ctx, stopping) : null;
    } catch (error) {
      if (interruptsReconcile(error)) throw error;
      services.log.error({ error, clusterId }, "an apply could not run");
      // Without a pause, the sweep would bring it back every second.
      const attempts = (job?.attempts ?? 0) + 1;
      await services.store.transaction(async (tx) => {
        await tx.applyLeases.fence(clusterId, lease.epoch);
        await tx.applyJobs.update(clusterId, { inputs, attempts, retryAt: retryTime(services.clock, attempts) });
      });
      return null;
    }
  };
  const next = await withLease(services, clusterId, leased, applyLeases);
  if (next instanceof Date) enqueueAt(services, "apply", clusterId, next);
}

/**
 * Clusters whose last apply failed share `slots`, so that those that hang cannot starve the rest.
 * One that finds none stays due.
 */
export function applyWithRetrySlots(slots: number): typeof applyCluster {
  let retrying = 0;
  return async (services, clusterId, stopping) => {
    const retry = Number(((await services.store.applyJobs.find(clusterId))?.attempts ?? 0) > 0);
    if (retrying + retry > slots) return;
    retrying += retry;
    await applyCluster(services, clusterId, stopping).finally(() => (retrying -= retry));
  };
}
