import { type Clock, type ClusterView, durationHint, localRegionId, parseDuration } from "@airfield/domain";
import type { WorkerOptions } from "@airfield/worker";
import { onTestFinished } from "vitest";
import { type EtcdOptions, startEtcd, type TestEtcd } from "../etcd.ts";
import { type ApiOptions, isConverged, startApi, type TestApi } from "../platform/api.ts";
import { removeFolder, scratchFolder } from "../scratch.ts";
import { SimulatedClock } from "./clock.ts";
import { createSimulatedDatabase } from "./database.ts";
import { Driver, type Step } from "./driver.ts";
import { MemoryQueues } from "./queues.ts";
import { MemoryRegions } from "./regions.ts";
import type { MemoryRuntime } from "./runtime.ts";
import { sharedEtcd } from "./shared-etcd.ts";
import type { SimulatedTenant } from "./tenant.ts";
import { type TenantData, TenantStores } from "./tenant-data.ts";
import { MemoryTenants } from "./tenants.ts";
import { type ConnectionOutcome, connectTo, WorkerChanges } from "./waker-client.ts";
import { type SimulatedWorker, startSimulatedWorker } from "./workers.ts";

export interface SimulationOptions extends Pick<ApiOptions, "settings" | "logTo"> {
  /** False starts none. */
  worker?: boolean;
  /** Where the clock starts, in place of the real time. */
  startAt?: string | Date;
  /** An etcd of its own, for a test that stops, fills or scans it. Otherwise a file's simulations share one. */
  etcd?: EtcdOptions;
}

export interface Simulation extends TestApi {
  clock: SimulatedClock;
  etcd: TestEtcd;
  home: string;
  queues: MemoryQueues;
  /** Of the region `local`. */
  runtime: MemoryRuntime;
  runtimeOf(regionName: string): MemoryRuntime;
  /** Its API: objects, metrics and Airfield's requests. */
  tenant(clusterId: string): SimulatedTenant;
  /** Its keys in etcd, where its newest API server has or had them. */
  data(clusterId: string): TenantData;
  /** Settles, and connects as a client would, which may wake the cluster. */
  connect(clusterId: string): Promise<ConnectionOutcome>;
  /** Starts a further etcd that API servers can use. The test adds it as a datastore. */
  addEtcd(options?: EtcdOptions): Promise<TestEtcd>;
  /** Called after each effect of any worker, until the returned function is. */
  onEffect(listener: EffectListener): () => void;
  /** The worker that next has a matching effect crashes right after it. */
  crashAfter(effect: RegExp): { effect?: string };
  workers(): SimulatedWorker[];
  startWorker(options?: Partial<WorkerOptions>): SimulatedWorker;
  stopWorkers(): Promise<void>;
  sql<Row extends object>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Runs until nothing is left to do now. It steps the clock over short waits, but not over a blocked cluster's backoff. */
  settle(): Promise<void>;
  /** Settles, moves the clock by a duration such as `90s` or to a date, and settles. It jumps, unless it is to stop `every` so long. */
  advance(to: string | Date, options?: { every: string }): Promise<void>;
  /** Does the one next thing. Undefined when nothing is left to do now. */
  step(): Promise<Step | undefined>;
  /** Steps until the condition holds. Throws if it settles first. */
  stepUntil(condition: () => unknown): Promise<void>;
  /** Settles, sits out a backoff if there is one, and throws unless the cluster is then Ready at its newest generation. */
  ready(name: string, org?: string): Promise<ClusterView>;
}

type EffectListener = (effect: string, clusterId: string, worker: SimulatedWorker) => unknown;

const longestBackoff = "61s";

function msOf(duration: string): number {
  const seconds = parseDuration(duration);
  if (seconds === undefined) throw new Error(`${duration} is not a duration. ${durationHint}`);
  return seconds * 1000;
}

/** The real API and workers on real Postgres and etcd. Queues, runtimes, tenants' APIs and the clock are in memory. */
export async function startSimulation(options: SimulationOptions = {}): Promise<Simulation> {
  const clock = new SimulatedClock(new Date(options.startAt ?? Date.now()));
  const [database, etcd] = await Promise.all([
    createSimulatedDatabase(clock),
    options.etcd ? startEtcd(options.etcd) : sharedEtcd(),
  ]);
  const ownEtcds = options.etcd ? [etcd] : [];
  const stores = new TenantStores();
  stores.add(etcd.connection);
  const regions = new MemoryRegions({ clock, onServerStart: (server) => stores.writeFirstKeys(server) });
  const runtimes = (): MemoryRuntime[] => [...regions.runtimes.values()];
  const tenants = new MemoryTenants(clock, runtimes);
  const queues = new MemoryQueues(clock);
  const changes = new WorkerChanges();
  const started: SimulatedWorker[] = [];
  const workers = (): SimulatedWorker[] => started.filter(({ alive }) => alive);
  const driver = new Driver({ clock, database, queues, runtimes, workers });
  const listeners = new Set<EffectListener>();

  // A request that waits for background work has to let it happen.
  const drivingClock: Clock = {
    now: () => clock.now(),
    sleep: (ms, signal) => (signal || driver.busy ? clock.sleep(ms, signal) : driver.advance(ms)),
  };
  const home = scratchFolder("simulation");
  const web = await startApi({
    ...options,
    home,
    databaseUrl: database.url,
    datastore: etcd.connection,
    clock: drivingClock,
    openJobs: (log) => queues.connect(log),
    beforeChange: () => driver.moveTo(clock.now().getTime() + 1),
  });

  const simulation: Simulation = {
    ...web,
    clock,
    etcd,
    home,
    queues,
    runtime: regions.open({ name: localRegionId }),
    runtimeOf: (name) => regions.open({ name }),
    tenant: (clusterId) => tenants.of(clusterId),
    data(clusterId) {
      for (const { planes, starts } of runtimes()) {
        const plane = planes.get(clusterId);
        const server = starts.findLast((each) => each.clusterId === clusterId && each.component === "apiServer");
        if (plane && server) return stores.dataOf(plane, server);
      }
      throw new Error(`No runtime has an API server of ${clusterId}.`);
    },
    async connect(clusterId) {
      await driver.settle();
      const runtime = runtimes().find(({ planes }) => planes.has(clusterId));
      return connectTo(clusterId, { runtime, changes, queues, settle: simulation.settle });
    },
    async addEtcd(etcdOptions) {
      const added = await startEtcd(etcdOptions);
      ownEtcds.push(added);
      stores.add(added.connection);
      return added;
    },
    onEffect(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    crashAfter(pattern) {
      const crash: { effect?: string } = {};
      const stop = simulation.onEffect((effect, _, worker) => {
        if (!pattern.test(effect)) return;
        crash.effect = effect;
        stop();
        return worker.crash();
      });
      return crash;
    },
    workers,
    startWorker({ afterEffect, ...overrides } = {}) {
      const { log } = web.core;
      const own = { ...web.workerOptions, jobs: queues.connect(log), tenants, ...overrides, clock: drivingClock };
      async function tellListeners(effect: string, clusterId: string): Promise<void> {
        await afterEffect?.(effect, clusterId);
        for (const listener of [...listeners]) await listener(effect, clusterId, worker);
      }
      const worker = startSimulatedWorker({ ...own, afterEffect: tellListeners }, regions, changes);
      started.push(worker);
      return worker;
    },
    async stopWorkers() {
      await Promise.all(started.splice(0).map((worker) => worker.stop()));
    },
    sql: database.sql,
    settle: () => driver.settle(),
    async advance(to, stride) {
      const now = (): number => clock.now().getTime();
      const end = typeof to === "string" ? now() + msOf(to) : to.getTime();
      if (end < now()) throw new Error(`The clock cannot go back from ${clock.now().toISOString()}.`);
      await driver.settle();
      while (now() < end) await driver.advance(Math.min(end - now(), stride ? msOf(stride.every) : end));
    },
    step: () => driver.step(),
    async stepUntil(condition) {
      while (!(await condition())) {
        if (!(await driver.step())) throw new Error(`The simulation settled before this held: ${condition}`);
      }
    },
    async ready(name, org = "default") {
      const read = (): Promise<ClusterView> => web.api.clusters.get.query({ org, name });
      await driver.settle();
      let cluster = await read();
      if (!isConverged(cluster)) cluster = await driver.advance(msOf(longestBackoff)).then(read);
      if (isConverged(cluster)) return cluster;
      throw new Error(`${name} is not ready: ${JSON.stringify(cluster.status, null, 1)}`);
    },
    async close() {
      await simulation.stopWorkers();
      await Promise.all([web.close(), stores.close()]);
      await Promise.all([database.drop(), ...ownEtcds.map((each) => each.close())]);
      removeFolder(home);
    },
  };
  if (options.worker ?? true) {
    simulation.startWorker();
    await driver.settle();
  }
  return simulation;
}

/** A simulation that closes when the test that is running ends. */
export async function simulate(options?: SimulationOptions): Promise<Simulation> {
  const simulation = await startSimulation(options);
  onTestFinished(() => simulation.close());
  return simulation;
}
