import { type ControlPlaneResources, controlPlaneResources, defaultResources } from "@airfield/domain";
import type { Pass } from "../engine/pass.ts";

/** None for the embedded runtime, which cannot confine processes: a new plan would restart them for nothing. */
export async function resourcesByPlan({ cluster, services }: Pass): Promise<ControlPlaneResources | undefined> {
  if (cluster.region.access === "embedded") return undefined;
  const account = await services.store.accounts.find({ organizationId: cluster.organizationId });
  return controlPlaneResources(account?.plan?.resources ?? defaultResources);
}
