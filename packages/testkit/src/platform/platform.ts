import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { handleApiRequest, metricsHandler } from "@airfield/api";
import { createAuth } from "@airfield/auth";
import { createAirfieldClient } from "@airfield/client";
import { bootstrapOperator, type CoreServices, followSealingKey } from "@airfield/core";
import { openChangeFeed, openStore } from "@airfield/db";
import type { ClusterView, Keyring, Runtime } from "@airfield/domain";
import { openJobs } from "@airfield/jobs";
import { compileCacheDir, entryPoint, type RunResult, runProgram } from "@airfield/local";
import { createLogger } from "@airfield/log";
import { generateMasterKeyFile, sealingKeyOf } from "@airfield/pki";
import { registerEmbeddedDatastore } from "@airfield/reconciler";
import { readWorkerSettings } from "@airfield/settings";
import { type RunningWorker, readKeyring, startWorker, type WorkerOptions } from "@airfield/worker";
import pg from "pg";
import { createDatabase } from "../database.ts";
import { startEtcd } from "../etcd.ts";
import { eventually } from "../eventually.ts";
import { startRuntime } from "../runtime.ts";
import { sharedValkeyUrl } from "../valkey.ts";
import { serveFetch } from "./serve.ts";

export type ApiClient = ReturnType<typeof createAirfieldClient>;

export interface PlatformOptions {
  /** AIRFIELD_* variables; AIRFIELD_VALKEY_URL replaces the shared Valkey. */
  settings?: Record<string, string>;
  /** False starts none, for tests that run their own or need clusters only as rows. */
  worker?: boolean;
  /** Takes the log of the API and the workers, a line at a time. */
  logTo?: { write(line: string): void };
  /** Where the router listens, in place of loopback. */
  address?: string;
  /** Changes what workers take as their runtime. */
  wrapRuntime?: (runtime: Runtime) => Runtime;
}

export interface TestPlatform {
  url: string;
  /** The operator's, who owns the organisation `default`. */
  token: string;
  api: ApiClient;
  clientFor(token: string): ApiClient;
  /** The CLI as the operator, without its launcher. `line` is split at spaces. */
  cli(line: string, stdin?: string): Promise<RunResult>;
  core: CoreServices;
  keyring: Keyring;
  runtime: Runtime;
  home: string;
  etcd: Awaited<ReturnType<typeof startEtcd>>;
  /** All that a worker in a process of its own needs. */
  environment: Record<string, string>;
  workerOptions: WorkerOptions;
  startWorker(options?: Partial<WorkerOptions>): RunningWorker;
  stopWorkers(): Promise<void>;
  sql<Row extends object>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Waits until the cluster is Ready at its newest generation. */
  ready(name: string, org?: string): Promise<ClusterView>;
  close(): Promise<void>;
}

/** The whole back end on real Postgres, Valkey, etcd, supervisor and router, with the API and workers in this process. */
export async function startPlatform(options: PlatformOptions = {}): Promise<TestPlatform> {
  const [database, etcd, local] = await Promise.all([createDatabase(), startEtcd(), startRuntime(options.address)]);
  const server = await serveFetch((request): Promise<Response> => {
    const { pathname } = new URL(request.url);
    if (pathname === "/metrics") return handleMetrics(request);
    return pathname.startsWith("/api/auth/") ? core.auth.handler(request) : handleApiRequest(request, core);
  });
  const masterKey = generateMasterKeyFile();
  const environment = {
    AIRFIELD_LOG_LEVEL: process.env.AIRFIELD_LOG_LEVEL ?? "silent",
    AIRFIELD_PUBLIC_URL: server.url,
    AIRFIELD_DATABASE_URL: database.url,
    AIRFIELD_VALKEY_URL: sharedValkeyUrl(),
    AIRFIELD_QUEUE_PREFIX: `test-${randomBytes(6).toString("hex")}`,
    AIRFIELD_AUTH_SECRET: randomBytes(32).toString("hex"),
    AIRFIELD_HOME: local.home,
    AIRFIELD_MASTER_KEY_FILE: join(local.home, "test-master-key"),
    ...options.settings,
  };
  writeFileSync(environment.AIRFIELD_MASTER_KEY_FILE, masterKey, { mode: 0o600 });

  const settings = readWorkerSettings(environment);
  const log = createLogger("test", settings.AIRFIELD_LOG_LEVEL, options.logTo);
  const store = openStore(database.url, log);
  const sealer = followSealingKey(store, sealingKeyOf(masterKey), log);
  const core: CoreServices = {
    store,
    settings,
    log,
    clock: store.clock,
    changes: openChangeFeed(database.url, log),
    jobs: openJobs(settings.AIRFIELD_VALKEY_URL, settings.AIRFIELD_QUEUE_PREFIX, log),
    auth: createAuth({ store, settings, log }),
    sealer,
  };
  const handleMetrics = metricsHandler(core);
  await store.regions.registerLocal();
  await registerEmbeddedDatastore(core, { name: "local", ...etcd.connection });
  const token = (await bootstrapOperator(core, { needToken: true })).token ?? "";

  const pool = new pg.Pool({ connectionString: database.url, max: 2 });
  // Dropping the database can still catch a connection that is closing.
  pool.on("error", (error) => log.debug({ error }, "a test connection broke"));
  const runtime = options.wrapRuntime?.(local.runtime) ?? local.runtime;
  const workerOptions = { settings, log, runtime, keyring: readKeyring(environment.AIRFIELD_MASTER_KEY_FILE) };
  await store.masterKeys.adoptFirst(workerOptions.keyring.reload().newest);
  const workers: RunningWorker[] = [];
  const clientFor = (bearer: string): ApiClient => createAirfieldClient({ url: server.url, token: bearer });
  const platform: TestPlatform = {
    url: server.url,
    token,
    api: clientFor(token),
    clientFor,
    cli: (line, stdin) =>
      runProgram(process.execPath, [entryPoint("cli"), ...line.split(" ")], {
        env: { AIRFIELD_URL: server.url, AIRFIELD_TOKEN: token, NODE_COMPILE_CACHE: compileCacheDir() },
        stdin,
      }),
    core,
    keyring: workerOptions.keyring,
    runtime,
    home: local.home,
    etcd,
    environment,
    workerOptions,
    startWorker(overrides) {
      const worker = startWorker({ ...workerOptions, ...overrides });
      workers.push(worker);
      return worker;
    },
    async stopWorkers() {
      await Promise.all(workers.splice(0).map((worker) => worker.stop()));
    },
    sql: async (text, values) => (await pool.query(text, values)).rows,
    ready: (name, org = "default") =>
      eventually(
        async () => {
          const cluster = await platform.api.clusters.get.query({ org, name });
          if (cluster.status.phase === "Ready" && cluster.status.observedGeneration === cluster.generation)
            return cluster;
          throw new Error(`${name} is not ready: ${JSON.stringify(cluster.status, null, 1)}`);
        },
        { intervalMs: 200 },
      ),
    async close() {
      await platform.stopWorkers();
      sealer.close();
      await Promise.all([server.close(), core.changes.close(), core.jobs.close(), pool.end(), local.close()]);
      await store.close();
      await Promise.all([etcd.close(), database.drop()]);
    },
  };
  if (options.worker ?? true) platform.startWorker();
  return platform;
}
