import { localRegionId, type RegionView, refuseField } from "@airfield/domain";
import { regionAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { announceRegion, findRegion, getRegion } from "./read.ts";

interface LocalRegionInput {
  description?: string;
  maxClusters?: number | null;
  kubeconfig?: string;
  inCluster?: boolean;
  settings?: unknown;
}

/** Puts this machine back in service after it was removed. */
export async function addLocalRegion(call: Call, input: LocalRegionInput): Promise<RegionView> {
  const { description, maxClusters = null } = input;
  const needless = (["kubeconfig", "inCluster", "settings"] as const).find((field) => input[field]);
  if (needless) throw refuseField(needless, "The region local is this machine. Leave this out, or use another name.");
  await call.store.transaction(async (tx) => {
    await tx.regions.lockAll();
    if (await tx.regions.find(localRegionId)) {
      throw refuseField("name", "A region named local exists already. Choose another name.", "conflict");
    }
    if (!(await tx.regions.restoreLocal({ description: description || undefined, maxClusters }))) {
      throw refuseField("name", "This name is kept for the embedded runtime, which is not installed. Choose another.");
    }
    const region = await findRegion(call, localRegionId, tx);
    if (region.datastores.length === 0) await tx.datastores.forgetRemovedEmbedded();
    await tx.audit.record(call.actor, regionAction(region, "add", { access: region.access }));
  });
  await announceRegion(call, localRegionId);
  return getRegion(call, { region: localRegionId });
}
