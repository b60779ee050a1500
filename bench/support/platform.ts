import { type AirfieldClient, createAirfieldClient } from "@airfield/client";
import { openStore, type Store } from "@airfield/db";
import type { ClusterView } from "@airfield/domain";
import { connectSupervisor, type ProcessStatus } from "@airfield/local";
import { createLogger } from "@airfield/log";
import { eventually, startHome, type TestHome, tenantClient } from "@airfield/testkit";
import { withCleanup } from "./cleanup.ts";
import { timeMs } from "./report.ts";

export interface Bench {
  home: TestHome;
  api: AirfieldClient;
}

export const org = "default";
export const quickPoll = { intervalMs: 25 };
const patienceMs = 600_000;

/** Runs `work` against a whole platform in a scratch home, started as a user would. */
export function withPlatform(work: (bench: Bench) => Promise<void>, env?: Record<string, string>): Promise<void> {
  return withCleanup(
    () => startHome({ env }),
    (home) => work({ home, api: createAirfieldClient(home) }),
  );
}

/** Follows the live stream, so that waiting costs the platform nothing. Gives undefined once the cluster is gone. */
export function untilCluster(
  { api }: Pick<Bench, "api">,
  name: string,
  holds: (cluster: ClusterView) => boolean,
): Promise<ClusterView | undefined> {
  const { promise, resolve, reject } = Promise.withResolvers<ClusterView | undefined>();
  let cluster: ClusterView | undefined;
  const stream = api.live.cluster.subscribe(
    { org, name },
    {
      onData(update) {
        cluster = update.type === "cluster" ? (update.cluster as ClusterView) : undefined;
        if (cluster === undefined || holds(cluster)) resolve(cluster);
      },
      onError: (error) => (error.data?.httpStatus === 404 ? resolve(undefined) : reject(error)),
    },
  );
  const giveUp = (): void => reject(new Error(`Cluster ${name} is stuck at ${JSON.stringify(cluster?.status)}`));
  const timer = setTimeout(giveUp, patienceMs);
  return promise.finally(() => {
    clearTimeout(timer);
    stream.unsubscribe();
  });
}

async function untilStill(
  bench: Pick<Bench, "api">,
  name: string,
  holds: (cluster: ClusterView) => boolean,
): Promise<ClusterView> {
  const cluster = await untilCluster(bench, name, holds);
  if (cluster === undefined) throw new Error(`Cluster ${name} is gone.`);
  return cluster;
}

export function untilReady(bench: Pick<Bench, "api">, name: string): Promise<ClusterView> {
  return untilStill(
    bench,
    name,
    ({ status, generation }) => status.phase === "Ready" && status.observedGeneration === generation,
  );
}

export function untilAsleep(bench: Bench, name: string): Promise<ClusterView> {
  return untilStill(
    bench,
    name,
    ({ status, generation }) => status.phase === "Sleeping" && status.preparedGeneration === generation,
  );
}

/** From the create call to the first successful write with the issued kubeconfig, and to Ready. */
export async function timeCreate(bench: Bench, name: string): Promise<{ firstWrite: number; ready: number }> {
  const { api } = bench;
  const firstWrite = await timeMs(async () => {
    const created = await api.clusters.create.mutate({ org, name });
    if (created.status.endpoint === null) await untilCluster(bench, name, ({ status }) => status.endpoint !== null);
    const tenant = tenantClient((await api.clusters.kubeconfig.mutate({ org, name })).kubeconfig);
    const namespace = { metadata: { name: "first-write" } };
    await eventually(
      async () => (await tenant.send("POST", "/api/v1/namespaces", namespace)).status === 201,
      quickPoll,
    );
  });
  return { firstWrite, ready: firstWrite + (await timeMs(() => untilReady(bench, name))) };
}

export async function removeCluster(bench: Pick<Bench, "api">, name: string): Promise<void> {
  await bench.api.clusters.delete.mutate({ org, name });
  await untilCluster(bench, name, () => false);
}

export async function serviceOf({ home }: Bench, name: string): Promise<ProcessStatus> {
  const [service] = (await connectSupervisor(home.dir).status(name))?.processes ?? [];
  if (service === undefined) throw new Error(`The home has no ${name}.`);
  return service;
}

export async function databaseUrlOf(bench: Bench): Promise<string> {
  return (await serviceOf(bench, "worker")).declaration.env.AIRFIELD_DATABASE_URL ?? "";
}

/** For seeding what the API has no call for. */
export async function openHomeStore(bench: Bench): Promise<Store> {
  return openStore(await databaseUrlOf(bench), createLogger("bench", "silent"));
}
