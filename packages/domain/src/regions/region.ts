import { z } from "zod";

/** Both id and name of the region that the embedded runtime serves. */
export const localRegionId = "local";

export const regionState = z.enum(["active", "cordoned", "lost", "removed"]);
export type RegionState = z.infer<typeof regionState>;

export const regionAccess = z.enum(["embedded", "kubeconfig", "inCluster"]);
export type RegionAccess = z.infer<typeof regionAccess>;

export function regionKubeconfigContext(regionId: string): string {
  return `region/${regionId}/kubeconfig`;
}
