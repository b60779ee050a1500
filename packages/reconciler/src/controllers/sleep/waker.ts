import { BlockList, isIP, type Socket } from "node:net";
import type { ClusterRecord } from "@airfield/db";
import { capabilitiesOf, isAirfieldError, systemActor } from "@airfield/domain";
import { countWake, wakeUp } from "../../changes/sleep.ts";
import { admitsItsOwner } from "../../cluster/steps/waker.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { HeldClient } from "./held-client.ts";

const mostHeld = { perCluster: 256, inAll: 4096 };
/** Reports from the runtime and from Postgres end a wait sooner. */
const checkAgainMs = 500;
/** After a refusal, connections are dropped unasked for this long, so that a flood does not reach Postgres. */
const refusalMs = 1000;

/** A router that passes a connection on over loopback has applied the allow-list. Elsewhere nothing has. */
export function isAllowed({ region, spec }: Pick<ClusterRecord, "region" | "spec">, peer = ""): boolean {
  const ranges = spec.endpoint.allowedCidrs;
  if (ranges.length === 0 || capabilitiesOf(region).wakerOnLoopback) return true;
  const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");
  const allowed = new BlockList();
  for (const [address = "", length] of ranges.map((range) => range.split("/"))) {
    allowed.addSubnet(address, Number(length), familyOf(address));
  }
  return allowed.check(peer, familyOf(peer));
}

interface Queue {
  clients: Set<HeldClient>;
  serving: boolean;
  /** Ends the present wait. */
  news: AbortController;
}

/** Holds the clients of sleeping clusters, wakes the clusters, and passes the clients on once an API server is ready. */
export class Waker {
  private readonly services: ReconcilerServices;
  private readonly queues = new Map<string, Queue>();
  private readonly refusedUntil = new Map<string, number>();
  /** Oldest first, with those that were passed on. */
  private readonly clients = new Set<HeldClient>();

  constructor(services: ReconcilerServices) {
    this.services = services;
  }

  take(clusterId: string, socket: Socket): void {
    const queue = this.queues.get(clusterId) ?? { clients: new Set(), serving: false, news: new AbortController() };
    const admitted =
      !this.isRefused(clusterId) &&
      makeRoom(queue.clients, mostHeld.perCluster) &&
      makeRoom(this.clients, mostHeld.inAll);
    if (!admitted) return void socket.destroy();
    const holdMs = this.services.settings.AIRFIELD_WAKE_HOLD * 1000;
    const client = new HeldClient(socket, clusterId, holdMs, () => void this.serveUntilEmpty(clusterId, queue));
    this.queues.set(clusterId, queue);
    this.clients.add(client);
    queue.clients.add(client);
    socket.on("close", () => {
      this.clients.delete(client);
      queue.clients.delete(client);
      this.forgetIfEmpty(clusterId, queue);
    });
  }

  /** Something about the cluster has changed. */
  notice(clusterId: string): void {
    this.queues.get(clusterId)?.news.abort();
  }

  close(): void {
    for (const client of this.clients) client.hangUp();
  }

  private forgetIfEmpty(clusterId: string, queue: Queue): void {
    if (queue.clients.size === 0 && !queue.serving && this.queues.get(clusterId) === queue)
      this.queues.delete(clusterId);
  }

  private async serveUntilEmpty(clusterId: string, queue: Queue): Promise<void> {
    if (queue.serving) return;
    queue.serving = true;
    while (waitingIn(queue).length > 0) {
      queue.news = new AbortController();
      await this.serve(clusterId, queue).catch((error: unknown) => {
        this.services.log.debug({ error, clusterId }, "could not serve held clients yet");
      });
      if (waitingIn(queue).length === 0) break;
      await this.services.clock.sleep(checkAgainMs, queue.news.signal);
    }
    queue.serving = false;
    this.forgetIfEmpty(clusterId, queue);
  }

  private async serve(clusterId: string, queue: Queue): Promise<void> {
    const cluster = await this.services.store.clusters.find(clusterId);
    if (cluster?.deletionRequestedAt !== null || cluster.status.phase === "Suspended")
      return this.refuse(clusterId, queue);
    for (const client of waitingIn(queue)) if (!isAllowed(cluster, client.socket.remoteAddress)) client.hangUp();
    if (waitingIn(queue).length === 0) return;
    if (cluster.asleepSince !== null) {
      // Until a reconcile has begun to stop it, a connection is a stray from the last wake, such as that reconcile's own check.
      if (cluster.status.preparedGeneration === undefined) return;
      return (await this.wake(clusterId)) ? undefined : this.refuse(clusterId, queue);
    }
    if (!admitsItsOwner(cluster)) return;
    const admitted = waitingIn(queue);
    const servers = (await this.services.runtimes.of(cluster.region).observe(clusterId))?.servers ?? [];
    for (const [index, client] of admitted.entries()) {
      const server = servers[index % servers.length];
      if (server === undefined || client.socket.destroyed) continue;
      queue.clients.delete(client);
      client.passTo(server);
    }
  }

  /** Says whether the cluster is now meant to be awake. */
  private async wake(clusterId: string): Promise<boolean> {
    const { store, jobs, settings, log } = this.services;
    try {
      const awake = await store.transaction(async (tx) => {
        const cluster = await tx.clusters.lock(clusterId);
        if (cluster?.deletionRequestedAt !== null) return false;
        if (cluster.asleepSince === null) return true;
        if (!cluster.spec.sleep.wakeOnConnect || (await tx.accounts.get(cluster.organizationId)).suspension)
          return false;
        await countWake(tx, cluster, "connection", settings.AIRFIELD_WAKES_PER_HOUR);
        await wakeUp(tx, cluster, { actor: systemActor, cause: "connection" });
        return true;
      });
      if (awake) void jobs.enqueue("provision", clusterId);
      return awake;
    } catch (error) {
      if (!isAirfieldError(error)) throw error;
      log.info({ clusterId, cause: error.message }, "a connection did not wake a cluster");
      return false;
    }
  }

  private refuse(clusterId: string, queue: Queue): void {
    for (const client of queue.clients) client.hangUp();
    this.refusedUntil.set(clusterId, this.services.clock.now().getTime() + refusalMs);
  }

  private isRefused(clusterId: string): boolean {
    const until = this.refusedUntil.get(clusterId);
    if (until !== undefined && until <= this.services.clock.now().getTime()) this.refusedUntil.delete(clusterId);
    return this.refusedUntil.has(clusterId);
  }
}

/** Connections that say nothing are never judged, so they give way: they could otherwise keep everyone out. */
function makeRoom(clients: Set<HeldClient>, limit: number): boolean {
  if (clients.size < limit) return true;
  const silent = clients.values().find(({ greeted }) => !greeted);
  silent?.hangUp();
  return silent !== undefined && clients.delete(silent);
}

function waitingIn({ clients }: Queue): HeldClient[] {
  return [...clients].filter(({ greeted, socket }) => greeted && !socket.destroyed);
}
