import { type ClusterView, conflict, newId, type RotationInput, refuseField, rotationTitles } from "@airfield/domain";
import type { Call } from "../call.ts";
import { authorize } from "../identity/index.ts";
import { type ClusterRef, changeCluster, clusterAction } from "./find.ts";
import { refuseIfNodesDepend } from "./nodes.ts";
import { readAuthority, sealAuthority } from "./own-authority.ts";

export async function startRotation(call: Call, input: ClusterRef & RotationInput): Promise<ClusterView> {
  const { target, confirm = false, force = false, certificateAuthority } = input;
  // Leaves are simply replaced: nobody has to trust them first, and nothing is left to retire.
  const leavesOnly = target === "certificates";
  const intent = leavesOnly ? "reissue" : "rotation";
  const purpose = `rotate ${rotationTitles[target]}`;
  await authorize(call, input.org, "admin");
  if (certificateAuthority && target !== "ca") {
    throw refuseField("certificateAuthority", 'It only goes with the target "ca".');
  }
  const authority = certificateAuthority && (await readAuthority(call, certificateAuthority));
  return changeCluster(call, input, { role: "admin", intent, purpose }, async (tx, cluster) => {
    if (force && !confirm) throw refuseField("force", "It only goes with confirm. Give it when you confirm.");
    if (cluster.keysCreatedAt === null) {
      throw conflict(`Cluster ${cluster.name} has no keys yet. Wait until it is Ready.`);
    }
    if (authority) await tx.credentials.add(cluster.id, [sealAuthority(call, cluster.id, authority, "next")]);
    const now = call.clock.now();
    await tx.rotations.start({
      id: newId("r"),
      clusterId: cluster.id,
      target,
      stage: leavesOnly ? "switching" : "trusting",
      confirmed: confirm || leavesOnly,
      forced: force,
      startedAt: now,
      stageStartedAt: now,
    });
    await tx.disruptions.clear(cluster.id);
    const details = { target, imported: certificateAuthority !== undefined, ...(force ? { force } : {}) };
    await tx.audit.record(call.actor, clusterAction(cluster, "cluster.rotate", details));
    const message = `${call.actor.name} started a rotation of ${rotationTitles[target]}.`;
    await tx.events.appendForCluster(cluster, "cluster.rotation_started", message, details);
    return "changed";
  });
}

export function confirmRotation(call: Call, input: ClusterRef & { force?: boolean }): Promise<ClusterView> {
  const { force = false } = input;
  const purpose = "finish its rotation";
  return changeCluster(call, input, { role: "admin", intent: "connect", purpose }, async (tx, cluster) => {
    const { rotation } = cluster;
    if (rotation === null) throw conflict(`Cluster ${cluster.name} has no rotation to confirm.`);
    if (force ? rotation.forced : rotation.confirmed) return "unchanged";
    if (!force) await refuseIfNodesDepend(tx, cluster, "the old CA", ({ formerAuthority }) => formerAuthority);
    await tx.rotations.confirm(cluster.id, force);
    const details = { target: rotation.target, force };
    await tx.audit.record(call.actor, clusterAction(cluster, "cluster.confirm_rotation", details));
    return "changed";
  });
}
