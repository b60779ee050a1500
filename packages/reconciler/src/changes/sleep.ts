import type { ClusterRecord, Repositories } from "@airfield/db";
import { type Actor, AirfieldError, addSeconds, type SleepCause } from "@airfield/domain";
import { clusterAction } from "./actions.ts";

export interface SleepRequest {
  actor: Actor;
  cause: SleepCause;
}

function sentence({ actor, cause }: SleepRequest, { spec }: ClusterRecord): string {
  const sentences: Record<SleepCause, string> = {
    request: `${actor.name} asked for it.`,
    schedule: "Its schedule says so.",
    idle: `It had no nodes and no requests for ${spec.sleep.idleAfter}.`,
    connection: "A client connected.",
  };
  return sentences[cause];
}

async function record(
  tx: Repositories,
  cluster: ClusterRecord,
  verb: "sleep" | "wake",
  request: SleepRequest,
): Promise<void> {
  const details = { cause: request.cause };
  await tx.schedule.requeue(cluster.id);
  await tx.audit.record(request.actor, clusterAction(cluster, `cluster.${verb}`, details));
  const message = `${verb === "sleep" ? "Falling asleep" : "Waking"}. ${sentence(request, cluster)}`;
  await tx.events.appendForCluster(cluster, `cluster.${verb}_requested`, message, details);
}

/** The caller holds the row of a cluster that is awake. */
export async function putToSleep(tx: Repositories, cluster: ClusterRecord, request: SleepRequest): Promise<void> {
  await tx.clusters.update(cluster.id, { asleepSince: tx.clock.now(), sleepCause: request.cause });
  await record(tx, cluster, "sleep", request);
}

/** The caller holds the row of a cluster that is asleep. */
export async function wakeUp(tx: Repositories, cluster: ClusterRecord, request: SleepRequest): Promise<void> {
  await tx.clusters.update(cluster.id, { asleepSince: null, wokenAt: tx.clock.now(), sleepCause: request.cause });
  await record(tx, cluster, "wake", request);
}

/** Refuses a wake beyond the hour's limit. Connections have a count of their own, so strangers cannot use up the owner's. */
export async function countWake(
  tx: Repositories,
  cluster: ClusterRecord,
  cause: SleepCause,
  limit: number,
): Promise<void> {
  const now = tx.clock.now();
  const key = { clusterId: cluster.id, subject: `wake/${cause}`, generation: 0 };
  if ((await tx.disruptions.countSince(key, addSeconds(now, -3600))) >= limit) {
    const message = `Cluster ${cluster.name} was woken ${limit} times in the last hour, which is the limit. Try again later.`;
    throw new AirfieldError("rate_limited", message);
  }
  await tx.disruptions.record(key, now);
}
