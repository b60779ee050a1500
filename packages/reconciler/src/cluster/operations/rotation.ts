import type { RotationRecord } from "@airfield/db";
import { addSeconds, type RotationStage, rotationTitles } from "@airfield/domain";
import { done, type Step, type StepResult, waiting } from "../../engine/step.ts";
import { type ClusterContext, found } from "../context.ts";
import { startControllers } from "../steps/control-plane.ts";
import { createKeys, rotatedKeys } from "../steps/keys.ts";
import { authorityHold } from "../steps/node-holds.ts";
import { verifyEndpoint } from "../steps/served.ts";

/** A node that moves or is deleted wakes the cluster sooner. */
const heldPauseMs = 60_000;

const stageMessages: Record<Exclude<RotationStage, "trusting">, string> = {
  switching: "Old and new are both trusted; new credentials now come from the new.",
  waiting: "Fetch new kubeconfigs and tokens now: the old ones work until the last stage.",
  retiring: "The old is no longer trusted.",
};

async function enter(
  ctx: ClusterContext,
  rotation: RotationRecord,
  stage: keyof typeof stageMessages,
): Promise<StepResult> {
  const { id } = ctx.cluster;
  const { target } = rotation;
  const names = rotatedKeys[target];
  await ctx.commit(`enter the stage ${stage}`, async (tx) => {
    if (stage === "switching") {
      await tx.credentials.move(id, names, "current", "previous");
      await tx.credentials.move(id, names, "next", "current");
    }
    if (stage === "retiring") await tx.credentials.remove(id, names, "previous");
    await tx.rotations.enterStage(id, stage, new Date());
    const message = `Rotation of ${rotationTitles[target]}: ${stageMessages[stage]}`;
    await tx.events.appendForCluster(ctx.cluster, "cluster.rotation_advanced", message, { target, stage });
  });
  return waiting(stageMessages[stage], 0);
}

export async function finishRotation(ctx: ClusterContext, { target }: RotationRecord): Promise<StepResult> {
  await ctx.commit("finish the rotation", async (tx) => {
    await tx.rotations.finish(ctx.cluster.id);
    const message = `The rotation of ${rotationTitles[target]} is complete.`;
    await tx.events.appendForCluster(ctx.cluster, "cluster.rotation_completed", message, { target });
  });
  return done;
}

async function advance(ctx: ClusterContext): Promise<StepResult> {
  const rotation = found(ctx.cluster.rotation, "the rotation");
  // The API server reloads its files a moment after they change, and says nothing when it has.
  if (ctx.bundleChanged) return waiting("Letting the API server reload its files.", 500);
  if (rotation.stage === "trusting") return enter(ctx, rotation, "switching");
  if (rotation.stage === "retiring" || rotation.target === "certificates") return finishRotation(ctx, rotation);
  if (rotation.stage === "switching") return enter(ctx, rotation, "waiting");
  if (!rotation.confirmed) return done;
  const resumeAt = addSeconds(rotation.stageStartedAt, ctx.services.settings.AIRFIELD_ROTATION_PAUSE);
  const pauseMs = resumeAt.getTime() - Date.now();
  if (pauseMs > 0) return waiting(stageMessages.waiting, pauseMs);
  const hold = await authorityHold(ctx);
  return hold ? waiting(hold, heldPauseMs) : enter(ctx, rotation, "retiring");
}

const advanceRotation: Step<ClusterContext> = {
  name: "rotate",
  title: "Rotate keys",
  // A stage ends only when every process runs with its keys.
  needs: [startControllers, verifyEndpoint],
  run: advance,
};

/** With an expired CA the control plane cannot settle, and nobody is left to be gentle with. */
const replaceExpiredAuthority: Step<ClusterContext> = {
  ...advanceRotation,
  needs: [createKeys],
  run: (ctx) => enter(ctx, found(ctx.cluster.rotation, "the rotation"), "switching"),
};

export async function rotationSteps(ctx: ClusterContext): Promise<Step<ClusterContext>[]> {
  const { rotation } = ctx.cluster;
  if (rotation === null) return [];
  if (rotation.target !== "ca" || rotation.stage !== "trusting") return [advanceRotation];
  await ctx.vault.load(ctx.services.store);
  const expired = rotatedKeys.ca.some((name) => (ctx.vault.find(name)?.notAfter ?? ctx.now) < ctx.now);
  return [expired ? replaceExpiredAuthority : advanceRotation];
}
