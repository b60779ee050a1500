import type { ClusterChange, ClusterRecord, Repositories, RolloutRecord, RolloutTargetRecord } from "@airfield/db";
import { isRolledBack, rolloutGoal, servedVersion, systemActor } from "@airfield/domain";
import { clusterAction } from "../../changes/actions.ts";
import type { Inspection } from "../../changes/admit-spec.ts";
import { admitGoal } from "../../changes/rollouts.ts";

async function change(
  tx: Repositories,
  rolloutId: string,
  cluster: ClusterRecord,
  wanted: ClusterChange,
  message: string,
): Promise<number> {
  const generation = cluster.generation + 1;
  await tx.clusters.update(cluster.id, { ...wanted, generation });
  await tx.schedule.requeue(cluster.id);
  const details = { fields: [wanted.spec ? "spec.version" : "templateRevision"], generation, rolloutId };
  await tx.audit.record(systemActor, clusterAction(cluster, "cluster.update", details));
  await tx.events.appendForCluster(cluster, "cluster.updated", message, details);
  return generation;
}

/** Makes a rollout's change, and returns its generation. */
export async function applyGoal(
  tx: Repositories,
  rollout: RolloutRecord,
  cluster: ClusterRecord,
  inspection: Inspection | undefined,
): Promise<number> {
  const { id, version, templateRevision } = rollout;
  const message = `An operator's rollout is moving the cluster to ${rolloutGoal(rollout)}.`;
  if (version === null) return change(tx, id, cluster, { templateRevision: templateRevision ?? undefined }, message);
  const spec = await admitGoal(tx, cluster, version, inspection);
  return change(tx, id, cluster, { spec }, message);
}

/** Otherwise the owner's next change, whatever it is, would run into the same failure. */
export async function takeGoalBack(
  tx: Repositories,
  rollout: RolloutRecord,
  target: RolloutTargetRecord,
): Promise<void> {
  if (target.generation === null) return;
  const cluster = await tx.clusters.lock(target.clusterId);
  if (cluster?.deletionRequestedAt !== null) return;
  const { spec } = cluster;
  const version = servedVersion(cluster);
  const message = `The rollout of ${rolloutGoal(rollout)} failed here, and was taken back.`;
  if (rollout.version === null) {
    await change(tx, rollout.id, cluster, { templateRevision: target.previousRevision ?? undefined }, message);
  } else if (version !== null && spec.version !== version && isRolledBack(cluster)) {
    await change(tx, rollout.id, cluster, { spec: { ...spec, version } }, message);
  }
}
