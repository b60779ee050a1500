import { setMaxListeners } from "node:events";
import { applyCluster, type ReconcilerServices, sweepIntervalMs } from "@airfield/reconciler";
import { type Repeating, repeat } from "../repeat.ts";

// A pass mostly waits for its tenant, so many can run at once.
const slotsPerUnit = 4;

export function startApplyWork(services: ReconcilerServices): Repeating {
  const { store, jobs, settings, log, workerName } = services;
  const slots = settings.AIRFIELD_WORKER_CONCURRENCY * slotsPerUnit;
  const stopping = new AbortController();
  setMaxListeners(slots, stopping.signal);

  // Clusters whose last pass failed share half of the slots, so that those that hang cannot starve the rest.
  // One that finds none stays due, and comes back with the next sweep.
  let retrying = 0;
  jobs.consume("apply", workerName, slots, async (clusterId) => {
    const retry = Number(((await store.applyJobs.find(clusterId))?.attempts ?? 0) > 0);
    if (retrying + retry > slots / 2) return;
    retrying += retry;
    try {
      await applyCluster(services, clusterId, stopping.signal);
    } finally {
      retrying -= retry;
    }
  });

  const tasks = [
    repeat("sweep apply jobs", sweepIntervalMs, log, async () => {
      await jobs.enqueue("apply", ...(await store.applyJobs.dueIds()));
      await store.bundles.removeEmptied();
    }),
    repeat("look for drift", settings.AIRFIELD_DRIFT_INTERVAL * 1000, log, async () => {
      await jobs.enqueue("apply", ...(await store.sleepers.serving()));
    }),
  ];
  return {
    async stop() {
      stopping.abort();
      await Promise.all(tasks.map((task) => task.stop()));
    },
  };
}
