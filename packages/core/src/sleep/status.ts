import type { ClusterRecord, NewCluster } from "@airfield/db";
import { AirfieldError, type SleepStatus } from "@airfield/domain";

function stateOf({ asleepSince, wokenAt, status: { phase, preparedGeneration } }: ClusterRecord): SleepStatus["state"] {
  if (asleepSince !== null) return phase === "Sleeping" || phase === "Suspended" ? "asleep" : "fallingAsleep";
  if (phase === "Suspended") return "awake";
  return preparedGeneration !== undefined || (wokenAt !== null && phase === "Provisioning") ? "waking" : "awake";
}

export function sleepStatusOf(cluster: ClusterRecord): SleepStatus {
  return {
    state: stateOf(cluster),
    cause: cluster.sleepCause,
    since: (cluster.asleepSince ?? cluster.wokenAt)?.toISOString() ?? null,
    nextScheduledAt: cluster.scheduledAt?.toISOString() ?? null,
  };
}

export function asleepMessage({ name }: ClusterRecord, purpose: string): string {
  return `Cluster ${name} is asleep. To ${purpose}, wake it with \`airfield cluster wake ${name} --wait\`.`;
}

/** For what needs a running API server. `purpose` follows "To". */
export function refuseIfAsleep(cluster: ClusterRecord, purpose: string): void {
  if (cluster.asleepSince !== null) throw new AirfieldError("conflict", asleepMessage(cluster, purpose));
}

export function initialSleep(now: Date, asleep = false): Pick<NewCluster, "asleepSince" | "sleepCause"> {
  return asleep ? { asleepSince: now, sleepCause: "request" } : {};
}
