import { type ControlPlaneResources, capabilitiesOf, controlPlaneResources, defaultResources } from "@airfield/domain";
import type { Context } from "../../engine/context.ts";

/** None where processes are not confined: a new plan would restart them for nothing. */
export async function resourcesByPlan({ cluster, services }: Context): Promise<ControlPlaneResources | undefined> {
  if (!capabilitiesOf(cluster.region).confinesProcesses) return undefined;
  const account = await services.store.accounts.find({ organizationId: cluster.organizationId });
  return controlPlaneResources(account?.plan?.resources ?? defaultResources);
}
