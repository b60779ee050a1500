import type { RegionRecord, Repositories } from "@airfield/db";
import { type ClusterSpec, conflict, controlPlaneMib, describeShortage } from "@airfield/domain";

/** Warm control planes give way to a cluster, so a region that has some is not full. */
export async function refuseIfNoMemory(tx: Repositories, region: RegionRecord, spec: ClusterSpec): Promise<void> {
  const freeMib = await tx.shortages.freeMibIfFull(region.id);
  if (freeMib === undefined || (await tx.warm.count({ regionId: region.id })) > 0) return;
  const remedy = "Delete a cluster or put one to sleep, or ask the operator for more memory.";
  throw conflict(`${describeShortage(region.name, controlPlaneMib(spec), freeMib)} ${remedy}`);
}
