import type { ApplyJobRecord, InventoryEntry } from "@airfield/db";
import { KubernetesError } from "@airfield/k8s";
import { retryTime } from "../../engine/backoff.ts";
import { interruptsReconcile, LeaseNeeded } from "../../engine/context.ts";
import { type Lease, withLease } from "../../engine/lease.ts";
import { enqueueAt } from "../../engine/schedule.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { Vault } from "../../tenant/vault.ts";
import { ApplyPass, Superseded } from "./pass.ts";
import { type ObjectSet, type Wanted, wantedSets } from "./sets.ts";
import { awaitNewKinds, inStages, runStage, type Task } from "./stages.ts";
import { underWay } from "./summary.ts";

const pending = { state: "pending", message: "" } as const;
const keptForNow = { ...pending, message: "It is removed once every object of this revision has applied." };

function enter(pass: ApplyPass, wanted: Wanted): InventoryEntry {
  const { set, key, ref } = wanted;
  // With the revision, so that no result from before a change counts as its outcome.
  const digest = pass.digest([set.bundle?.revision, wanted.object]);
  const known = pass.ledger.find({ set: set.name, key });
  if (known !== undefined) {
    const same = known.digest === digest && !known.leaving;
    return same ? known : pass.ledger.amend(known, { ...pending, digest, apiVersion: ref.apiVersion, leaving: false });
  }
  const identity = { ...ref, namespace: ref.namespace ?? null, set: set.name, key, bundleId: set.bundle?.id ?? null };
  const unmade = { leaving: false, uid: null, fingerprint: null, changedAt: pass.services.clock.now() };
  return pass.ledger.put({ ...identity, ...pending, ...unmade, digest });
}

function tasksOf(pass: ApplyPass, set: ObjectSet): Task[] {
  const keys = new Set(set.objects.map(({ key }) => key));
  const digest = pass.digest([set.bundle?.revision]);
  const unwanted = pass.ledger.all().filter((entry) => entry.set === set.name && !keys.has(entry.key));
  return [
    ...set.objects.map((wanted) => ({ set, wanted, entry: enter(pass, wanted) })),
    ...unwanted.map((entry) => ({
      set,
      entry: entry.digest === digest ? entry : pass.ledger.amend(entry, { ...pending, digest, leaving: true }),
    })),
  ];
}

async function converge(pass: ApplyPass): Promise<void> {
  const tasks = pass.sets.flatMap((set) => (set.held === undefined ? tasksOf(pass, set) : []));
  // Before anything is made, so that no crash can leave an object that Airfield does not know of.
  await pass.saveAndCheck();
  const [definitions = [], ...stages] = inStages(tasks.filter(({ wanted }) => wanted));
  await runStage(pass, definitions);
  await awaitNewKinds(pass, definitions, stages.flat());
  for (const stage of stages) await runStage(pass, stage);

  // What leaves a set may be what a refused object was meant to replace.
  const incomplete = new Set(
    pass.ledger.all().flatMap(({ set, state, leaving }) => (leaving || state === "applied" ? [] : set)),
  );
  const leaving = tasks.filter(({ wanted }) => !wanted);
  for (const { set, entry } of leaving) if (incomplete.has(set.name)) pass.ledger.amend(entry, keptForNow);
  const removals = leaving.filter(({ set }) => !incomplete.has(set.name));
  for (const stage of inStages(removals).reverse()) await runStage(pass, stage);
}

function scheduleAfter(pass: ApplyPass, attemptsBefore: number): Pick<ApplyJobRecord, "retryAt" | "attempts"> {
  const held = pass.sets.filter((set) => set.held !== undefined).map(({ name }) => name);
  const unfinished = underWay(pass.ledger.all()).some(({ set }) => !held.includes(set));
  if (!pass.failed && !unfinished) return { retryAt: null, attempts: 0 };
  const attempts = pass.failed || !pass.progressed ? attemptsBefore + 1 : attemptsBefore;
  const { clock } = pass.services;
  return { retryAt: unfinished && pass.progressed ? clock.now() : retryTime(clock, attempts), attempts };
}

async function openPass(
  services: ReconcilerServices,
  clusterId: string,
  lease?: Lease,
): Promise<ApplyPass | undefined> {
  const { store, keyring } = services;
  // Read first: a change that slips in after it makes the job due again.
  const inputs = await store.applyJobs.currentInputs(clusterId);
  const cluster = await store.clusters.find(clusterId);
  if (inputs === undefined || cluster === undefined) return undefined;
  const vault = new Vault(clusterId, keyring);
  await vault.load(store);
  const [job, entries] = await Promise.all([store.applyJobs.find(clusterId), store.inventory.list(clusterId)]);
  const sets = await wantedSets(services, cluster, vault);
  const builtIn = new Set(entries.flatMap(({ set, bundleId }) => (bundleId === null ? [set] : [])));
  const turnedOff = [...builtIn].filter((name) => !sets.some((set) => set.name === name));
  sets.push(...turnedOff.map((name) => ({ name, objects: [] })));
  return new ApplyPass(services, { cluster, vault, inputs, job, sets, entries }, lease);
}

/** Returns when to look again. */
async function runPass(pass: ApplyPass, stopping: AbortSignal | undefined): Promise<Date | null> {
  const hangUp = (): void => void pass.clients.close();
  stopping?.addEventListener("abort", hangUp);
  let waitingFor: string | undefined;
  try {
    await converge(pass);
  } catch (error) {
    if (interruptsReconcile(error)) throw error;
    if (error instanceof Superseded || stopping?.aborted) return pass.services.clock.now();
    const unreachable = error instanceof KubernetesError;
    if (!unreachable) pass.services.log.error({ error, clusterId: pass.cluster.id }, "an apply pass failed");
    // An outage has conditions of its own, and says nothing about drift.
    if (unreachable && !pass.leased) return null;
    waitingFor = unreachable ? "The API server does not answer." : "The worker failed; its log has the cause.";
    pass.failed = true;
  } finally {
    stopping?.removeEventListener("abort", hangUp);
    await pass.clients.close();
  }
  const { inputs, job } = pass.input;
  const schedule = scheduleAfter(pass, job?.inputs === inputs ? job.attempts : 0);
  await pass.save({ inputs, ...schedule }, waitingFor);
  return schedule.retryAt;
}

async function isConverged(services: ReconcilerServices, clusterId: string, stopping?: AbortSignal): Promise<boolean> {
  try {
    const pass = await openPass(services, clusterId);
    if (pass !== undefined) await runPass(pass, stopping);
    return true;
  } catch (error) {
    if (error instanceof LeaseNeeded) return false;
    throw error;
  }
}

/** One pass over the objects that Airfield keeps inside a cluster. When all is in order it writes nothing, anywhere. */
export async function applyCluster(
  services: ReconcilerServices,
  clusterId: string,
  stopping?: AbortSignal,
): Promise<void> {
  const { applyJobs, applyLeases } = services.store;
  const [inputs, job] = await Promise.all([applyJobs.currentInputs(clusterId), applyJobs.find(clusterId)]);
  if (inputs === undefined || stopping?.aborted) return;
  const settled = job?.inputs === inputs && job.retryAt === null;
  if (settled && (await isConverged(services, clusterId, stopping))) return;

  const leased = async (lease: Lease): Promise<Date | null> => {
    await applyJobs.begin(clusterId);
    try {
      const pass = await openPass(services, clusterId, lease);
      return pass ? await runPass(pass, stopping) : null;
    } catch (error) {
      if (interruptsReconcile(error)) throw error;
      services.log.error({ error, clusterId }, "an apply pass could not run");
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
