import {
  deliverHook,
  measureStorage,
  type ReconcilerServices,
  removeOldDeliveries,
  reportUsage,
  sendMeterReports,
} from "@airfield/reconciler";
import { Lanes } from "../datastores/lanes.ts";
import { type Repeating, repeat } from "../repeat.ts";

const hookSweepMs = 250;
const hookSweepLimit = 1000;
const reportSweepMs = 1000;
const storageSweepMs = 30_000;
const hourMs = 3_600_000;

function storageSweep(services: ReconcilerServices, stopping: AbortSignal): () => Promise<void> {
  const { store, settings, log } = services;
  const dueAt = new Map<string, number>();
  return async () => {
    for (const [id, time] of dueAt) if (time <= Date.now()) dueAt.delete(id);
    for (const cluster of await store.meters.running()) {
      if (stopping.aborted || dueAt.has(cluster.id)) continue;
      dueAt.set(cluster.id, Date.now() + settings.AIRFIELD_STORAGE_INTERVAL * 1000);
      await measureStorage(services, cluster).catch((error: unknown) => {
        log.warn({ error, clusterId: cluster.id }, "storage could not be measured, so its last size stands");
      });
    }
  };
}

export function startBillingWork(services: ReconcilerServices): Repeating {
  const { store, jobs, settings, log, workerName } = services;
  const stopping = new AbortController();
  const lanes = new Lanes(log);
  const sweepStorage = storageSweep(services, stopping.signal);
  // A job only opens its hook's lane. A receiver that hangs then holds one socket, and no slot of the queue.
  const deliver = (id: string): void => lanes.run(`hook ${id}`, () => deliverHook(services, id, stopping.signal));
  jobs.consume("hooks", workerName, settings.AIRFIELD_WORKER_CONCURRENCY, async (id) => deliver(id));

  const loops = [
    repeat("find due hooks", hookSweepMs, log, async () => {
      const due = await store.dispatch.dueHooks(hookSweepLimit);
      if (!(await jobs.enqueue("hooks", ...due))) due.forEach(deliver);
    }),
    repeat("report usage", reportSweepMs, log, async () => {
      await reportUsage(services, stopping.signal);
      lanes.run("send meter events", () => sendMeterReports(services, stopping.signal));
    }),
    repeat("measure storage", Math.min(storageSweepMs, settings.AIRFIELD_STORAGE_INTERVAL * 1000), log, async () =>
      lanes.run("measure storage", sweepStorage),
    ),
    repeat("forget old deliveries", hourMs, log, () => removeOldDeliveries(services)),
  ];
  return {
    async stop() {
      stopping.abort();
      await Promise.all(loops.map((loop) => loop.stop()));
      await lanes.close();
    },
  };
}
