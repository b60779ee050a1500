import type { ProbeTarget, Repositories } from "@airfield/db";
import {
  addSeconds,
  findOutages,
  isRecent,
  laterOf,
  probeIntervalSeconds,
  type ServiceEvidence,
  type TimeSpan,
} from "@airfield/domain";
import { meterControlPlane, owedService, unaccountedFrom } from "../../changes/metering.ts";
import type { Watch } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { Prober } from "./prober.ts";

type Sighting = Pick<ServiceEvidence, "at" | "probe" | "served">;

/** Twice in an interval, since both ends of an outage can be missed by a round. The runner's checks add up to a second. */
const pauseSeconds = probeIntervalSeconds / 2 - 1;

/** A runtime that cannot say vouches for nothing. */
function recordOf({ runtimes, log }: ReconcilerServices, clusterId: string): Promise<TimeSpan[]> {
  return runtimes
    .ofCluster(clusterId)
    .then((runtime) => runtime.served(clusterId))
    .catch((error: unknown) => {
      log.debug({ error, clusterId }, "a runtime could not say when a cluster served");
      return [];
    });
}

/** What the sighting changes: when the outage that was going on has ended, and which further ones there are. */
function changesOf(target: ProbeTarget, sighting: Sighting): { endedAt?: Date; begun: ReturnType<typeof findOutages> } {
  const { since, inOutage: wasOut } = target;
  const found = findOutages({ ...sighting, since, wasOut, owed: owedService(target, sighting.at) });
  if (!wasOut || since >= sighting.at) return { begun: found };
  const [first, ...later] = found;
  return first && first.from <= since
    ? { endedAt: first.to ?? undefined, begun: later }
    : { endedAt: since, begun: found };
}

async function recordOutages(tx: Repositories, seen: ProbeTarget, sighting: Sighting): Promise<void> {
  const cluster = await tx.clusters.lock(seen.id);
  await tx.accounts.lock(seen.organizationId);
  const [target] = await tx.probes.targets(seen.id);
  // A reconcile has seen an outage begin or end since the probe.
  if (target === undefined || target.inOutage !== seen.inOutage) return;
  const { endedAt, begun } = changesOf(target, sighting);
  if (endedAt) await tx.outages.end(target.organizationId, target.id, endedAt);
  for (const outage of begun) await tx.outages.record(target, outage, cluster?.deletionRequestedAt === null);
}

/** For a cluster that serves again without becoming Ready, which is when a reconcile would start its meter. */
async function meterUnready(tx: Repositories, id: string, since: Date): Promise<void> {
  const cluster = await tx.clusters.lock(id);
  const [target] = await tx.probes.targets(id);
  if (!cluster || !target?.returning) return;
  await meterControlPlane(
    tx,
    cluster,
    (cluster.lastGoodSpec ?? cluster.spec).replicas,
    laterOf(since, cluster.wokenAt ?? since),
  );
}

/** Accounts for every metered second as served or as an outage. A round that finds nothing new writes one row. */
export function watchService(services: ReconcilerServices, _: string, ended: AbortSignal): Watch {
  const { store, clock } = services;
  const prober = new Prober(services);
  ended.addEventListener("abort", () => prober.keepOnly(new Set()));
  let dueAt = new Date(0);
  let tookOver = true;
  const servingUnmetered = new Map<string, Date>();

  async function sight(target: ProbeTarget, at: Date): Promise<Sighting> {
    const wanted = target.returning || owedService(target, at).some(({ to }) => to === null);
    // At any moment its route may lead to the waker, where a probe would wake it again.
    const probe = wanted && target.asleepSince === null ? await prober.probe(target.id) : undefined;
    // However soon a worker is back, the whole machine may have been down meanwhile.
    const watched = !tookOver && isRecent(unaccountedFrom(target, at), at);
    const unclear = wanted && (probe === undefined || (probe === "serving" && target.inOutage));
    return { at, probe, served: watched && !unclear ? undefined : await recordOf(services, target.id) };
  }

  async function meterIfStillUnready({ id, returning }: ProbeTarget, { at, probe }: Sighting): Promise<void> {
    const since = servingUnmetered.get(id) ?? at;
    servingUnmetered.delete(id);
    if (!returning || probe !== "serving") return;
    if (isRecent(since, at)) servingUnmetered.set(id, since);
    else await store.transaction((tx) => meterUnready(tx, id, since));
  }

  return {
    async check() {
      const startedAt = clock.now();
      if (startedAt < dueAt) return;
      const at = await store.accounts.meteringTime();
      const targets = await store.probes.targets();
      dueAt = addSeconds(startedAt, pauseSeconds);
      const seen = await Promise.all(targets.map(async (target) => ({ target, sighting: await sight(target, at) })));
      const ids = new Set(ended.aborted ? [] : targets.map(({ id }) => id));
      prober.keepOnly(ids);
      for (const id of servingUnmetered.keys()) if (!ids.has(id)) servingUnmetered.delete(id);
      // Stopping closes the probes' connections, which is no fault of the clusters.
      if (ended.aborted) return;
      // One at a time, so that a whole region's outage leaves database connections for other work.
      for (const { target, sighting } of seen) {
        const { endedAt, begun } = changesOf(target, sighting);
        if (endedAt || begun.length > 0) await store.transaction((tx) => recordOutages(tx, target, sighting));
        await meterIfStillUnready(target, sighting);
      }
      if (targets.length > 0) await store.probes.finishRound(at);
      tookOver = false;
    },
  };
}
