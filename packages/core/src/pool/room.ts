import type { RegionRecord, Repositories } from "@airfield/db";
import { AirfieldError, type ClusterSpec, controlPlaneMib, describeShortage } from "@airfield/domain";

/** Pooled planes give way to a cluster, so a region that has some is not full. */
export async function refuseIfNoMemory(tx: Repositories, region: RegionRecord, spec: ClusterSpec): Promise<void> {
  const freeMib = await tx.shortages.freeMibIfFull(region.id);
  if (freeMib === undefined || (await tx.planes.count({ regionId: region.id })) > 0) return;
  const remedy = "Delete a cluster or put one to sleep, or ask the operator for more memory.";
  throw new AirfieldError("conflict", `${describeShortage(region.name, controlPlaneMib(spec), freeMib)} ${remedy}`);
}
