import { openChangeFeed } from "@airfield/db";
import type { Change } from "@airfield/domain";
import { type ReconcilerServices, workerAddresses } from "@airfield/reconciler";
import { Lanes } from "../datastores/lanes.ts";
import { type Repeating, repeat } from "../repeat.ts";
import { idlenessRound } from "./idle.ts";
import { Listeners } from "./listeners.ts";
import { Waker } from "./waker.ts";

export interface SleepWork extends Repeating {
  /** The runtime has reported a change. */
  notice(clusterId: string): void;
}

const tickMs = 1000;
const addressTickMs = 5000;

/** Routes name the workers by address, so they are written again when workers come and go. */
function followWorkerAddresses({ store, jobs, settings }: ReconcilerServices): () => Promise<void> {
  let known: string | undefined;
  return async () => {
    if (settings.AIRFIELD_WAKER_HOST === undefined) return;
    const present = (await workerAddresses(settings.AIRFIELD_WAKER_HOST)).join();
    if (present === known) return;
    const clusterIds = (await store.wakerPorts.list()).map(({ clusterId }) => clusterId);
    if (await jobs.enqueue("provision", ...clusterIds)) known = present;
  };
}

export function startSleepWork(services: ReconcilerServices, databaseUrl: string): SleepWork {
  const { store, log } = services;
  const stopping = new AbortController();
  const lanes = new Lanes(log);
  const changes = openChangeFeed(databaseUrl, log);
  const waker = new Waker(services);
  const listeners = new Listeners(log, (clusterId, socket) => waker.take(clusterId, socket));

  function concernsPorts({ kind, id }: Change): boolean {
    if (kind === "Cluster" && id !== null) waker.notice(id);
    return kind === "WakerPort";
  }

  /** A failure ends the subscription, and the next begins by reading everything. */
  async function followPorts(): Promise<void> {
    for await (const batch of changes.subscribe(concernsPorts, stopping.signal)) {
      const ids = batch.some(({ kind }) => kind === "resync") ? undefined : batch.flatMap(({ id }) => id ?? []);
      listeners.set(await store.wakerPorts.list(ids), ids);
    }
  }

  const loops = [
    repeat("listen for clients of sleeping clusters", tickMs, log, followPorts),
    repeat("follow the workers' addresses", addressTickMs, log, followWorkerAddresses(services)),
    repeat("find idle clusters", tickMs, log, idlenessRound(services, lanes)),
  ];
  return {
    notice: (clusterId) => waker.notice(clusterId),
    async stop() {
      stopping.abort();
      await Promise.all(loops.map((loop) => loop.stop()));
      listeners.set([]);
      waker.close();
      await Promise.all([lanes.close(), changes.close()]);
    },
  };
}
