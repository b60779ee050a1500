import { type ControlPlaneResources, capabilitiesOf, controlPlaneResources, defaultResources } from "@airfield/domain";
import type { Pass } from "../engine/pass.ts";

/** None where processes are not confined: a new plan would restart them for nothing. */
export async function resourcesByPlan({ cluster, services }: Pass): Promise<ControlPlaneResources | undefined> {
  if (!capabilitiesOf(cluster.region).confinesProcesses) return undefined;
  const account = await services.store.accounts.find({ organizationId: cluster.organizationId });
  return controlPlaneResources(account?.plan?.resources ?? defaultResources);
}
