import type { Change } from "@airfield/domain";
import { workerAddresses } from "../../cluster/steps/waker.ts";
import type { Watch } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { Listeners } from "./listeners.ts";
import { Waker } from "./waker.ts";

const resubscribeMs = 1000;

/** Listens for the clients of sleeping clusters. It follows Postgres's notifications, since a check would be too late. */
export function watchWakerPorts(services: ReconcilerServices, _: string, ended: AbortSignal): Watch {
  const { store, changes, runtimes, jobs, settings, clock, log } = services;
  const waker = new Waker(services);
  const listeners = new Listeners(log, (clusterId, socket) => waker.take(clusterId, socket));
  runtimes.watch((clusterId) => clusterId && waker.notice(clusterId), ended);

  function concernsPorts({ kind, id }: Change): boolean {
    if (kind === "Cluster" && id !== null) waker.notice(id);
    return kind === "WakerPort";
  }
  async function follow(): Promise<void> {
    for await (const batch of changes.subscribe(concernsPorts, ended)) {
      const ids = batch.some(({ kind }) => kind === "resync") ? undefined : batch.flatMap(({ id }) => id ?? []);
      const ports = await store.wakerPorts.list(ids);
      if (!ended.aborted) listeners.set(ports, ids);
    }
  }
  /** A failure ends the subscription, and the next begins by reading everything. */
  async function keepFollowing(): Promise<void> {
    for (; !ended.aborted; await clock.sleep(resubscribeMs, ended)) {
      await follow().catch((error: unknown) => log.debug({ error }, "could not read the waker's ports"));
    }
  }
  void keepFollowing();
  ended.addEventListener("abort", () => {
    listeners.set([]);
    waker.close();
  });

  let knownAddresses: string | undefined;
  return {
    async check() {
      listeners.retryUnbound();
      if (settings.AIRFIELD_WAKER_HOST === undefined) return;
      // Routes name the workers by address, so they are written again when workers come and go.
      const present = (await workerAddresses(settings.AIRFIELD_WAKER_HOST)).join();
      if (present === knownAddresses) return;
      const clusterIds = (await store.wakerPorts.list()).map(({ clusterId }) => clusterId);
      if (await jobs.enqueue("provision", ...clusterIds)) knownAddresses = present;
    },
  };
}
