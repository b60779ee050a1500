import { type ClusterView, conflict, newId, type RotationTarget, refuseField, rotationTitles } from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, changeCluster, clusterAction } from "./find.ts";
import { refuseIfNodesDepend } from "./nodes.ts";
import { type AuthorityInput, readAuthority, sealAuthority } from "./own-authority.ts";

export interface RotateInput extends ClusterRef {
  target: RotationTarget;
  /** Lets the last stage run without a further call. */
  confirm?: boolean;
  /** Lets it run although nodes depend on the old CA. */
  force?: boolean;
  certificateAuthority?: AuthorityInput;
}

export function startRotation(call: Call, input: RotateInput): Promise<ClusterView> {
  const { target, confirm = false, force = false, certificateAuthority } = input;
  // Leaves are simply replaced: nobody has to trust them first, and nothing is left to retire.
  const leavesOnly = target === "certificates";
  const intent = leavesOnly ? "reissue" : "rotation";
  return changeCluster(
    call,
    input,
    { role: "admin", intent, purpose: `rotate ${rotationTitles[target]}` },
    async (tx, cluster) => {
      if (certificateAuthority && target !== "ca") {
        throw refuseField("certificateAuthority", 'It only goes with the target "ca".');
      }
      if (force && !confirm) throw refuseField("force", "It only goes with confirm. Give it when you confirm.");
      if (cluster.keysCreatedAt === null) {
        throw conflict(`Cluster ${cluster.name} has no keys yet. Wait until it is Ready.`);
      }
      if (certificateAuthority) {
        await tx.credentials.add(cluster.id, [
          sealAuthority(call, cluster.id, readAuthority(call, certificateAuthority), "next"),
        ]);
      }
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
    },
  );
}

export function confirmRotation(call: Call, input: ClusterRef & { force?: boolean }): Promise<ClusterView> {
  const { force = false } = input;
  return changeCluster(
    call,
    input,
    { role: "admin", intent: "connect", purpose: "finish its rotation" },
    async (tx, cluster) => {
      if (cluster.rotation === null) throw conflict(`Cluster ${cluster.name} has no rotation to confirm.`);
      if (force ? cluster.rotation.forced : cluster.rotation.confirmed) return "unchanged";
      if (!force) await refuseIfNodesDepend(tx, cluster, "the old CA", ({ formerAuthority }) => formerAuthority);
      await tx.rotations.confirm(cluster.id, force);
      await tx.audit.record(
        call.actor,
        clusterAction(cluster, "cluster.confirm_rotation", { target: cluster.rotation.target, force }),
      );
      return "changed";
    },
  );
}
