import { isDeepStrictEqual } from "node:util";
import { isPlatformFlow } from "@airfield/controlplane";
import { admit, parseDuration, systemActor } from "@airfield/domain";
import { samplesOf } from "@airfield/k8s";
import { putToSleep } from "../../changes/sleep.ts";
import type { Watch } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { withTenant } from "../../tenant/open.ts";

const longestPauseMs = 300_000;

export interface IdleCandidate {
  id: string;
  idleAfter: string;
  replicas: number;
}

/** Requests so far by the cluster's own users, for each run of an API server. */
type RequestCounts = ReadonlyMap<string, number>;

/** Undefined for a server that does not count requests, which must not pass for one that has none. */
export function usersRequests(metrics: string): [server: string, requests: number] | undefined {
  const [started] = samplesOf(metrics, "process_start_time_seconds");
  const flows = samplesOf(metrics, "apiserver_flowcontrol_dispatched_requests_total");
  if (started === undefined || flows.length === 0) return undefined;
  const ofUsers = flows.filter(({ labels }) => !isPlatformFlow(labels.flow_schema ?? ""));
  // Start times are to a hundredth of a second, which replicas on one machine can share. Each dials its own port.
  const dialled = new Set(samplesOf(metrics, "rest_client_requests_total").map(({ labels }) => labels.host));
  return [[started.value, ...[...dialled].sort()].join(" "), ofUsers.reduce((sum, { value }) => sum + value, 0)];
}

/** Undefined unless every API server answered. */
async function countRequests(
  services: ReconcilerServices,
  { id, replicas }: IdleCandidate,
): Promise<RequestCounts | undefined> {
  const counts = new Map<string, number>();
  // Each connection is dealt to some replica.
  for (let tries = 0; tries < 4 * replicas && counts.size < replicas; tries += 1) {
    const counted = usersRequests(await withTenant(services, id, (tenant) => tenant.text({ path: "/metrics" })));
    if (counted === undefined) return undefined;
    counts.set(...counted);
  }
  return counts.size === replicas ? counts : undefined;
}

/** Does nothing if the cluster has changed, or has had anything to do, since it was found idle. */
async function sleepIdleCluster(
  { store, jobs }: ReconcilerServices,
  { id, idleAfter }: IdleCandidate,
  idleSince: Date,
): Promise<void> {
  await store.transaction(async (tx) => {
    const cluster = await tx.clusters.lock(id);
    if (cluster?.deletionRequestedAt !== null || cluster.asleepSince !== null) return;
    const { status, spec, rotation, wokenAt } = cluster;
    const steady = status.phase === "Ready" && (rotation === null || rotation.stage === "waiting");
    if (!steady || spec.sleep.idleAfter !== idleAfter || (wokenAt !== null && wokenAt > idleSince)) return;
    if ((await tx.nodes.ofCluster(id)).length > 0 || admit(await tx.clusters.lifeOf(cluster), "sleep").verdict !== "go")
      return;
    await putToSleep(tx, cluster, { actor: systemActor, cause: "idle" });
  });
  await jobs.enqueue("provision", id);
}

/** Counts in memory, so that watching writes nothing. A worker that restarts begins the idle time anew. */
export function watchIdleness(services: ReconcilerServices): Watch<IdleCandidate> {
  const { clock, log } = services;
  let known: RequestCounts | undefined;
  let quietSince = clock.now();
  let dueAt = 0;
  return {
    async check(cluster) {
      if (clock.now().getTime() < dueAt) return;
      const idleMs = (parseDuration(cluster.idleAfter) ?? Number.POSITIVE_INFINITY) * 1000;
      const counts = await countRequests(services, cluster).catch((error: unknown) => {
        log.debug({ error, clusterId: cluster.id }, "requests could not be counted, so the cluster stays awake");
        return undefined;
      });
      const now = clock.now();
      if (counts === undefined || !isDeepStrictEqual(counts, known)) quietSince = now;
      known = counts;
      const leftMs = quietSince.getTime() + idleMs - now.getTime();
      const pauseMs = Math.min(longestPauseMs, idleMs / 4);
      dueAt = now.getTime() + (leftMs > 0 ? Math.min(leftMs, pauseMs) : pauseMs);
      if (leftMs <= 0) await sleepIdleCluster(services, cluster, quietSince);
    },
  };
}
