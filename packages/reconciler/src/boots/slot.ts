import type { BootStanding, Repositories } from "@airfield/db";
import { controlPlaneMib, describeShortage, type Observation } from "@airfield/domain";
import { blocked, done, type StepResult, waiting } from "../engine/step.ts";
import type { ProvisionPass } from "../provisioning/provision-pass.ts";
import { advanceQueue, bootSlotsOf } from "./queue.ts";
import { freeMibOf } from "./shortage.ts";

/** Whoever frees a slot sends a hint; this only covers a lost one. */
const safetyNetMs = 10_000;
const promisedWaitMs = 1000;

export function startsFromNothing(observation: Observation | undefined): boolean {
  return !observation?.components.some(({ component, wanted }) => component === "apiServer" && wanted > 0);
}

async function changeQueue(
  pass: ProvisionPass,
  name: string,
  change: (tx: Repositories) => Promise<void>,
): Promise<void> {
  const { id, regionId } = pass.cluster;
  const slots = await bootSlotsOf(pass.services, pass.runtime);
  const granted = await pass.commit(name, (tx) => advanceQueue(tx, { regionId, slots }, () => change(tx)));
  await pass.services.jobs.hint("provision", ...granted.filter((other) => other !== id));
}

async function queueUp(pass: ProvisionPass, memoryMib: number): Promise<BootStanding | undefined> {
  const { id: clusterId, regionId, organizationId } = pass.cluster;
  await changeQueue(pass, "queue for a boot slot", (tx) =>
    tx.boots.enqueue({ clusterId, regionId, organizationId, memoryMib }),
  );
  return pass.services.store.boots.standing(clusterId);
}

/** Done once the region has both a slot and the memory for this start. */
export async function takeBootSlot(pass: ProvisionPass): Promise<StepResult> {
  const { cluster, services } = pass;
  const neededMib = controlPlaneMib(pass.spec);
  const freeMib = await freeMibOf(pass.runtime);
  if (freeMib < neededMib) {
    const remedy = "It starts by itself once other clusters are deleted or asleep, or an operator adds memory.";
    return blocked("NotEnoughMemory", describeShortage(cluster.region.name, neededMib, freeMib), remedy);
  }
  const standing = (await services.store.boots.standing(cluster.id)) ?? (await queueUp(pass, neededMib));
  if (!standing?.granted) return waiting("Other control planes are starting. This one is in the queue.", safetyNetMs);
  if (freeMib - standing.promisedMib >= neededMib) return done;
  return waiting("Memory is short until the control planes that are starting have settled.", promisedWaitMs);
}

export async function giveBackBootSlot(pass: ProvisionPass): Promise<void> {
  const { id } = pass.cluster;
  if (!(await pass.services.store.boots.has(id))) return;
  await changeQueue(pass, "give back the boot slot", (tx) => tx.boots.remove(id));
}
