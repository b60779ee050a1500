import { EventEmitter, once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import type { ChangeFeed } from "@airfield/db";
import type { Change } from "@airfield/domain";
import type { MemoryQueues } from "./queues.ts";
import type { MemoryRuntime } from "./runtime.ts";

/** In place of Postgres's notifications, which arrive when they please. So a waker listens only once a test connects. */
export class WorkerChanges implements ChangeFeed {
  private readonly subscribers = new Set<(change: Change) => Promise<void>>();

  async *subscribe(concerns: (change: Change) => boolean, signal: AbortSignal): AsyncGenerator<Change[]> {
    const events = new EventEmitter();
    async function deliver(change: Change): Promise<void> {
      if (change.kind !== "resync" && !concerns(change)) return;
      const handled = once(events, "handled");
      events.emit("change", change);
      await handled;
    }
    this.subscribers.add(deliver);
    try {
      while (!signal.aborted) {
        const batch = await once(events, "change", { signal }).catch(() => undefined);
        if (batch) yield batch;
        events.emit("handled");
      }
    } finally {
      this.subscribers.delete(deliver);
      events.emit("handled");
    }
  }

  /** Returns once every subscriber has dealt with it. */
  async publish(kind: Change["kind"], id: string | null = null): Promise<void> {
    await Promise.all([...this.subscribers].map((deliver) => deliver({ kind, id, organizationId: null })));
  }

  async close(): Promise<void> {}
}

/** `held` by the waker, since no API server got ready. */
export type ConnectionOutcome = "served" | "refused" | "held";

interface Surroundings {
  runtime: MemoryRuntime | undefined;
  changes: WorkerChanges;
  queues: MemoryQueues;
  settle(): Promise<void>;
}

const emptyTlsRecord = Buffer.of(0x16, 3, 1, 0, 0);

/** A client of a settled cluster. If its route leads to the waker, that is the real one, over loopback. */
export async function connectTo(clusterId: string, surroundings: Surroundings): Promise<ConnectionOutcome> {
  const { runtime, changes, queues, settle } = surroundings;
  const plane = runtime?.planes.get(clusterId);
  if (runtime === undefined || plane?.loadedRoute === undefined) return "refused";
  const { waker } = plane.loadedRoute;
  if (waker === undefined) return plane.servers.length > 0 ? "served" : "refused";
  if (plane.processes.length > 0) return "held";

  const server = createServer((socket) => socket.on("error", () => {}).end("served"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  runtime.server = { host: "127.0.0.1", port: (server.address() as AddressInfo).port };
  await changes.publish("resync");
  await new Promise(setImmediate);
  const client = connect({ host: waker.addresses[0], port: waker.port });
  try {
    const outcome = new Promise<ConnectionOutcome>((resolve) => {
      client.on("data", () => resolve("served"));
      for (const event of ["error", "close"]) client.on(event, () => resolve("refused"));
    });
    client.write(emptyTlsRecord);
    if (await Promise.race([outcome, queues.nextEnqueue()])) return await outcome;
    await settle();
    if (plane.servers.length === 0) return "held";
    await changes.publish("Cluster", clusterId);
    return await outcome;
  } finally {
    client.destroy();
    server.close();
  }
}
