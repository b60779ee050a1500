import { z } from "zod";
import { kubernetesSettings } from "../kubernetes/index.ts";
import { resourceVersion } from "../resource-version.ts";
import { regionHealth } from "./health.ts";

/** Both id and name of the region that the embedded runtime serves. */
export const localRegionId = "local";

export const regionState = z.enum(["active", "cordoned", "lost", "removed"]);
export type RegionState = z.infer<typeof regionState>;

export const regionAccess = z.enum(["embedded", "kubeconfig", "inCluster"]);
export type RegionAccess = z.infer<typeof regionAccess>;

export function regionKubeconfigContext(regionId: string): string {
  return `region/${regionId}/kubeconfig`;
}

export const regionChoice = z.object({
  name: z.string(),
  description: z.string(),
  closedBecause: z.string().nullable().describe("Why it takes no new clusters; null when it does"),
  delayedBecause: z.string().nullable().describe("Why a new cluster would have to wait there"),
});
export type RegionChoice = z.infer<typeof regionChoice>;

export const regionView = regionChoice.extend({
  id: z.string(),
  resourceVersion,
  state: regionState,
  access: regionAccess,
  settings: kubernetesSettings.nullable().describe("Null for the embedded runtime"),
  healthy: z.boolean(),
  problem: z.string().nullable().describe("Why it is not healthy, and the way out"),
  health: regionHealth,
  clusters: z.number().int(),
  maxClusters: z.number().int().nullable(),
  unschedulable: z.number().int().describe("Clusters with a pod that fits on no node"),
  orphans: z.number().int().describe("Open records"),
  datastores: z.array(z.string()).describe("The names of those that its clusters may use"),
  createdAt: z.iso.datetime(),
});
export type RegionView = z.infer<typeof regionView>;
