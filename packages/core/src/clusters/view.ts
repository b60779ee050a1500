import type { ClusterRecord } from "@airfield/db";
import type { ClusterView, Phase } from "@airfield/domain";
import { sleepStatusOf } from "../sleep/status.ts";
import { isInterrupted, transferViewOf } from "../transfers/view.ts";

// Between a change and the worker's first look at it, the stored phase still describes the old spec.
function phaseOf({ status, generation, deletionRequestedAt, rotation, asleepSince }: ClusterRecord): Phase {
  if (deletionRequestedAt !== null) return "Deleting";
  if (asleepSince === null && status.phase === "Sleeping") return "Provisioning";
  const behind = status.observedGeneration < generation && status.failedGeneration !== generation;
  const rotating = rotation !== null && (rotation.stage !== "waiting" || rotation.confirmed);
  return status.phase === "Ready" && (behind || rotating || asleepSince !== null) ? "Updating" : status.phase;
}

export function viewOf(cluster: ClusterRecord): ClusterView {
  const { id, name, labels, generation, spec, rotation, deletionRequestedAt } = cluster;
  return {
    id,
    name,
    labels,
    generation,
    createdAt: cluster.createdAt.toISOString(),
    spec,
    status: {
      ...cluster.status,
      region: cluster.region.name,
      phase: isInterrupted(cluster) ? "Updating" : phaseOf(cluster),
      transfer: cluster.transfer && transferViewOf(cluster.transfer),
      conditions: [...cluster.status.conditions, ...(cluster.applyCondition ? [cluster.applyCondition] : [])],
      sleep: sleepStatusOf(cluster),
      formerHostnames: cluster.hostnames.flatMap(({ name: hostname, retiresAt }) =>
        retiresAt ? [{ hostname, retiresAt: retiresAt.toISOString() }] : [],
      ),
      rotation: rotation && {
        id: rotation.id,
        target: rotation.target,
        stage: rotation.stage,
        confirmed: rotation.confirmed,
        startedAt: rotation.startedAt.toISOString(),
      },
      deletion: deletionRequestedAt && {
        requestedAt: deletionRequestedAt.toISOString(),
        stuckSince: cluster.stuckSince?.toISOString() ?? null,
        attempts: cluster.attempts,
        nextAttemptAt: cluster.nextReconcileAt?.toISOString() ?? null,
      },
    },
  };
}
