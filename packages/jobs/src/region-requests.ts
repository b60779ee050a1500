import type { JsonObject, KubernetesSettings, RegionAccess, RegionHealth } from "@airfield/domain";

export interface RegionProbe {
  id: string;
  name: string;
  access: RegionAccess;
  /** The row that holds a new kubeconfig. Without it, the region's stored one is used. */
  candidateId: string | null;
  settings: KubernetesSettings | null;
}

export interface RegionRequests {
  probeRegion: { input: RegionProbe; output: RegionHealth };
  renderRegionRbac: {
    input: { settings: KubernetesSettings; namespace: string; name: string };
    output: { objects: JsonObject[] };
  };
}
