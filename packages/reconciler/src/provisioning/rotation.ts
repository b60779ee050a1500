import type { RotationRecord } from "@airfield/db";
import { addSeconds, type RotationStage, rotationTitles } from "@airfield/domain";
import { done, type Step, type StepResult, waiting } from "../engine/step.ts";
import { authorityHold } from "../nodes/holds.ts";
import { startControllers } from "./control-plane.ts";
import { createKeys, rotatedKeys } from "./keys.ts";
import { found, type ProvisionPass } from "./provision-pass.ts";
import { verifyEndpoint } from "./served.ts";

/** A node that moves or is deleted wakes the cluster sooner. */
const heldPauseMs = 60_000;

const stageMessages: Record<Exclude<RotationStage, "trusting">, string> = {
  switching: "Old and new are both trusted; new credentials now come from the new.",
  waiting: "Fetch new kubeconfigs and tokens now: the old ones work until the last stage.",
  retiring: "The old is no longer trusted.",
};

async function enter(
  pass: ProvisionPass,
  rotation: RotationRecord,
  stage: keyof typeof stageMessages,
): Promise<StepResult> {
  const { id } = pass.cluster;
  const { target } = rotation;
  const names = rotatedKeys[target];
  await pass.commit(`enter the stage ${stage}`, async (tx) => {
    if (stage === "switching") {
      await tx.credentials.move(id, names, "current", "previous");
      await tx.credentials.move(id, names, "next", "current");
    }
    if (stage === "retiring") await tx.credentials.remove(id, names, "previous");
    await tx.rotations.enterStage(id, stage, new Date());
    const message = `Rotation of ${rotationTitles[target]}: ${stageMessages[stage]}`;
    await tx.events.appendForCluster(pass.cluster, "cluster.rotation_advanced", message, { target, stage });
  });
  return waiting(stageMessages[stage], 0);
}

export async function finishRotation(pass: ProvisionPass, { target }: RotationRecord): Promise<StepResult> {
  await pass.commit("finish the rotation", async (tx) => {
    await tx.rotations.finish(pass.cluster.id);
    const message = `The rotation of ${rotationTitles[target]} is complete.`;
    await tx.events.appendForCluster(pass.cluster, "cluster.rotation_completed", message, { target });
  });
  return done;
}

async function advance(pass: ProvisionPass): Promise<StepResult> {
  const rotation = found(pass.cluster.rotation, "the rotation");
  // The API server reloads its files a moment after they change, and says nothing when it has.
  if (pass.bundleChanged) return waiting("Letting the API server reload its files.", 500);
  if (rotation.stage === "trusting") return enter(pass, rotation, "switching");
  if (rotation.stage === "retiring" || rotation.target === "certificates") return finishRotation(pass, rotation);
  if (rotation.stage === "switching") return enter(pass, rotation, "waiting");
  if (!rotation.confirmed) return done;
  const resumeAt = addSeconds(rotation.stageStartedAt, pass.services.settings.AIRFIELD_ROTATION_PAUSE);
  const pauseMs = resumeAt.getTime() - Date.now();
  if (pauseMs > 0) return waiting(stageMessages.waiting, pauseMs);
  const hold = await authorityHold(pass);
  return hold ? waiting(hold, heldPauseMs) : enter(pass, rotation, "retiring");
}

const advanceRotation: Step<ProvisionPass> = {
  name: "rotate",
  title: "Rotate keys",
  // A stage ends only when every process runs with its keys.
  needs: [startControllers, verifyEndpoint],
  run: advance,
};

/** With an expired CA the control plane cannot settle, and nobody is left to be gentle with. */
const replaceExpiredAuthority: Step<ProvisionPass> = {
  ...advanceRotation,
  needs: [createKeys],
  run: (pass) => enter(pass, found(pass.cluster.rotation, "the rotation"), "switching"),
};

export async function rotationSteps(pass: ProvisionPass): Promise<Step<ProvisionPass>[]> {
  const { rotation } = pass.cluster;
  if (rotation === null) return [];
  if (rotation.target !== "ca" || rotation.stage !== "trusting") return [advanceRotation];
  await pass.vault.load(pass.services.store);
  const expired = rotatedKeys.ca.some((name) => (pass.vault.find(name)?.notAfter ?? pass.now) < pass.now);
  return [expired ? replaceExpiredAuthority : advanceRotation];
}
