import type { RotationRecord } from "@airfield/db";
import { addSeconds, type RotationStage, rotationTitles } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import { done, type StepResult, waiting } from "../../engine/step.ts";
import { trusts } from "../../tenant/trust-probe.ts";
import { rotatedKeys, Vault } from "../../tenant/vault.ts";
import { type ClusterContext, type ClusterStep, step } from "../context.ts";
import type { Facts } from "../facts.ts";
import { type Issued, issueCertificates } from "../steps/certificates.ts";
import { startControllers } from "../steps/control-plane.ts";
import { createKeys } from "../steps/keys.ts";
import { authorityHold } from "../steps/node-holds.ts";
import { soonOrBlocked } from "../steps/patience.ts";
import { removeRetiredAuthorities } from "../steps/published-trust.ts";
import { verifyEndpoint } from "../steps/served.ts";

/** A node that moves or is deleted requeues the cluster sooner. */
const heldPauseMs = 60_000;
const label = { name: "rotate", title: "Rotate keys" };

const stageMessages: Record<Exclude<RotationStage, "trusting">, string> = {
  switching: "Old and new are both trusted; new credentials now come from the new.",
  waiting: "Fetch new kubeconfigs and tokens now: the old ones work until the last stage.",
  retiring: "The old is no longer trusted.",
};

async function enter(
  ctx: ClusterContext,
  target: RotationRecord["target"],
  stage: keyof typeof stageMessages,
): Promise<StepResult> {
  const { id, generation } = ctx.cluster;
  const names = rotatedKeys[target];
  await ctx.commit(`enter the stage ${stage}`, async (tx) => {
    if (stage === "switching") {
      await tx.credentials.move(id, names, "current", "previous");
      await tx.credentials.move(id, names, "next", "current");
    }
    if (stage === "retiring") await tx.credentials.retirePrevious(id, names);
    // CAs are reloaded, which would leave their clients' watches open.
    if (stage === "retiring" && target === "ca")
      await tx.revocations.add([{ clusterId: id, kind: "authorities", subject: "the former CAs", generation }]);
    await tx.rotations.enterStage(id, stage, tx.clock.now());
    const message = `Rotation of ${rotationTitles[target]}: ${stageMessages[stage]}`;
    await tx.events.appendForCluster(ctx.cluster, "cluster.rotation_advanced", message, { target, stage });
  });
  return waiting(stageMessages[stage], 0);
}

async function finish(ctx: ClusterContext, target: RotationRecord["target"]): Promise<StepResult> {
  await ctx.commit("finish the rotation", async (tx) => {
    await tx.credentials.removeRetired(ctx.cluster.id);
    await tx.rotations.finish(ctx.cluster.id);
    const message = `The rotation of ${rotationTitles[target]} is complete.`;
    await tx.events.appendForCluster(ctx.cluster, "cluster.rotation_completed", message, { target });
  });
  return done;
}

/** An API server reloads its CAs a moment after they change, and says nothing when it has. All else restarts it. */
async function stageIsInEffect(ctx: ClusterContext, { target, stage }: RotationRecord, vault: Vault): Promise<boolean> {
  const { services, cluster, spec } = ctx;
  if (target !== "ca" || (stage !== "trusting" && stage !== "retiring")) return true;
  const retired = stage === "retiring" ? await services.store.credentials.retired(cluster.id) : [];
  const [keys, slot] =
    stage === "trusting"
      ? [vault, "next" as const]
      : [new Vault(cluster.id, services.keyring, retired), "previous" as const];
  // The people's CA is in the same file as the cluster's.
  for (const name of ["cluster-ca", "front-proxy-ca"] as const) {
    const { notAfter } = keys.find(name, slot) ?? {};
    // Nothing can be signed with an expired CA, and a CA that was imported anew with its old key stays trusted.
    if (!notAfter || notAfter <= ctx.now || keys.open(name, slot).privateKey === vault.open(name).privateKey) continue;
    const signer = keys.open(name, slot);
    const answers = await trusts(services, { id: cluster.id, replicas: spec.replicas }, vault, name, signer);
    if (answers.includes(stage === "retiring")) return false;
  }
  return true;
}

export const advanceRotation = step({
  ...label,
  // A stage ends only when every process runs with its keys.
  needs: { startControllers, verifyEndpoint, issued: issueCertificates },
  async run(ctx, { issued: { vault } }): Promise<StepResult> {
    const { rotation } = ctx.cluster;
    if (rotation === null) return done;
    const { target, stage } = rotation;
    if (!(await stageIsInEffect(ctx, rotation, vault)))
      return soonOrBlocked(ctx, label.name, "NotReloaded", "Waiting for the API server to reload its CAs.");
    if (stage === "trusting") return enter(ctx, target, "switching");
    if (stage === "retiring" && target === "ca") {
      if (ctx.facts.revocations.pending.some(({ kind }) => kind === "authorities"))
        return waiting("Waiting for the connections of the former CAs' clients to end.", 500);
      // A webhook that refuses must not keep the rotation from ending. `grantAccess` then reports it, and keeps trying.
      await removeRetiredAuthorities(ctx, vault).catch((error: unknown) => {
        if (!(error instanceof KubernetesError)) throw error;
      });
    }
    if (stage === "retiring" || target === "certificates") return finish(ctx, target);
    if (stage === "switching") return enter(ctx, target, "waiting");
    if (!rotation.confirmed) return done;
    const resumeAt = addSeconds(rotation.stageStartedAt, ctx.services.settings.AIRFIELD_ROTATION_PAUSE);
    if (resumeAt > ctx.now) return waiting(stageMessages.waiting, resumeAt.getTime() - ctx.now.getTime());
    const hold = await authorityHold(ctx, vault);
    return hold ? { ...waiting(hold, heldPauseMs), found: { holds: [hold] } } : enter(ctx, target, "retiring");
  },
});

export function hasExpiredAuthority({ cluster: { rotation }, credentials, now }: Facts): boolean {
  if (rotation?.target !== "ca" || rotation.stage !== "trusting") return false;
  return credentials.some(
    ({ name, slot, notAfter }) => name.endsWith("-ca") && slot === "current" && notAfter && notAfter < now,
  );
}

/** With an expired CA the control plane cannot settle, and nobody is left to be gentle with. */
export const replaceExpiredAuthority = step({
  ...label,
  needs: { createKeys },
  run: (ctx) => enter(ctx, "ca", "switching"),
});

/** With no process to take up the new certificates, issuing them is all there is to do. */
export function finishReissue(issued: ClusterStep<Issued>): ClusterStep {
  return step({
    name: label.name,
    title: "Rotate certificates",
    needs: { issued },
    run: async (ctx, { issued: { problem } }) => (problem ? done : finish(ctx, "certificates")),
  });
}
