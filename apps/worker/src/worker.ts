import { hostname } from "node:os";
import { checkTemplates } from "@airfield/controlplane";
import { openStore } from "@airfield/db";
import { type Logger, newId, type Runtime, systemClock } from "@airfield/domain";
import { Jobs } from "@airfield/jobs";
import { servedFingerprint, TenantApi } from "@airfield/k8s";
import { recordJob } from "@airfield/metrics";
import {
  createDatastoreAccess,
  createRegionDriver,
  gatherUpgradeEvidence,
  type ReconcilerServices,
  Runtimes,
  reconcile,
  removeExpiredRows,
  resync,
  signKubeconfig,
  sweep,
  sweepIntervalMs,
} from "@airfield/reconciler";
import type { SharedSettings } from "@airfield/settings";
import { startApplyWork } from "./apply/index.ts";
import { backupFolderOf, startBackupWork } from "./backups/index.ts";
import { startBillingWork } from "./billing/index.ts";
import { startDatastoreWork } from "./datastores/index.ts";
import { startMasterKeyWork } from "./master-keys/index.ts";
import type { KeyFile } from "./master-keys/key-file.ts";
import { startNodeWork } from "./nodes/index.ts";
import { startPoolWork } from "./pool/index.ts";
import { startRegionWork } from "./regions/index.ts";
import { repeat } from "./repeat.ts";
import { startSleepWork } from "./sleep/index.ts";
import { startStorageWork } from "./storage/index.ts";
import { startUpgradeWork } from "./upgrades/index.ts";

export { readKeyring } from "./master-keys/key-file.ts";

export interface WorkerOptions {
  settings: SharedSettings & { AIRFIELD_HOME?: string | undefined };
  keyring: KeyFile;
  /** The embedded runtime, which serves the region `local`. A worker without a home has none. */
  runtime?: Runtime;
  /** The API server of the cluster that this worker runs in. */
  inCluster?: { host: string; port: number };
  log: Logger;
  afterEffect?: ReconcilerServices["afterEffect"];
}

export interface RunningWorker {
  services: ReconcilerServices;
  stop(): Promise<void>;
}

const hourMs = 3_600_000;

export function openWorkerServices({ runtime: embedded, inCluster, ...options }: WorkerOptions): ReconcilerServices {
  const { settings, keyring, log } = options;
  const store = openStore(settings.AIRFIELD_DATABASE_URL, log);
  return {
    ...options,
    clock: systemClock,
    tenants: { connect: (target) => new TenantApi(target), servedFingerprint },
    store,
    jobs: new Jobs(settings.AIRFIELD_VALKEY_URL, settings.AIRFIELD_QUEUE_PREFIX, log),
    runtimes: new Runtimes(store, createRegionDriver({ keyring, log, embedded, inCluster })),
    datastores: createDatastoreAccess({ store, keyring, log }),
    backupFolder: backupFolderOf(settings),
    workerName: `${hostname()}-${process.pid}-${newId("w").slice(-4)}`,
  };
}

export async function closeWorkerServices(services: ReconcilerServices, jobGraceMs?: number): Promise<void> {
  const { jobs, runtimes, datastores, store } = services;
  await jobs.close(jobGraceMs);
  runtimes.close();
  await datastores.close();
  await store.close();
}

export function startWorker(options: WorkerOptions): RunningWorker {
  checkTemplates();
  const services = openWorkerServices(options);
  const { jobs, runtimes, log, settings, workerName } = services;
  const concurrency = settings.AIRFIELD_WORKER_CONCURRENCY;

  jobs.onJobEnd(recordJob);
  for (const queue of ["provision", "certificates"] as const) {
    jobs.consume(queue, workerName, concurrency, (clusterId) => reconcile(services, clusterId));
  }
  const datastoreWork = startDatastoreWork(services);
  const masterKeyWork = startMasterKeyWork(services, options.keyring, options.settings.AIRFIELD_HOME);
  const nodeWork = startNodeWork(services);
  const regionWork = startRegionWork(services);
  const sleepWork = startSleepWork(services, options.settings.AIRFIELD_DATABASE_URL);
  jobs.answer(workerName, 4 * concurrency, {
    ...datastoreWork.requestHandlers,
    ...nodeWork.requestHandlers,
    ...masterKeyWork.requestHandlers,
    ...regionWork.requestHandlers,
    signKubeconfig: ({ grantId }) => signKubeconfig(services, grantId),
    gatherUpgradeEvidence: ({ clusterId }) => gatherUpgradeEvidence(services, clusterId),
    readLogs: async ({ clusterId, component, tailLines }) => ({
      lines: await (await runtimes.ofCluster(clusterId)).logs(clusterId, component, tailLines),
    }),
  });

  // A report from the runtime stands nowhere in Postgres, so it is kept here until a queue has taken it.
  runtimes.watch(async (clusterId, regionId) => {
    if (clusterId !== undefined) sleepWork.notice(clusterId);
    if (clusterId === undefined || !(await jobs.enqueue("provision", clusterId))) regionWork.resync(regionId);
  });

  let resyncAt = 0;
  let resyncs = 0;
  const tasks = [
    datastoreWork,
    nodeWork,
    sleepWork,
    masterKeyWork,
    startStorageWork(services),
    regionWork,
    startApplyWork(services),
    startBackupWork(services),
    startBillingWork(services),
    startUpgradeWork(services),
    startPoolWork(services),
    repeat("sweep", sweepIntervalMs, log, () => sweep(services)),
    repeat("resync", sweepIntervalMs, log, async () => {
      if (Date.now() < resyncAt) return;
      resyncAt = Date.now() + settings.AIRFIELD_RESYNC_INTERVAL * 1000;
      let enqueued = false;
      try {
        enqueued = await resync(services, resyncs++);
      } finally {
        if (!enqueued) resyncAt = 0;
      }
    }),
    repeat("remove expired rows", hourMs, log, () => removeExpiredRows(services)),
  ];
  return {
    services,
    async stop() {
      await Promise.all(tasks.map((task) => task.stop()));
      // The last seconds are for closing the rest.
      await closeWorkerServices(services, Math.max(1, options.settings.AIRFIELD_SHUTDOWN_GRACE - 3) * 1000);
    },
  };
}
