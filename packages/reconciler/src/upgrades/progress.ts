import type { UpgradeProgress, UpgradeStage } from "@airfield/domain";
import type { ProvisionPass } from "../provisioning/provision-pass.ts";

function stageOf({ bundle, observation, cluster }: ProvisionPass): UpgradeStage {
  if (bundle === undefined || observation?.hash !== bundle.hash) return cluster.status.upgrade?.stage ?? "fetching";
  return observation.apiServer === "serving" ? "switching" : observation.apiServer;
}

/** For a pass that has not converged. After a rollback it runs the old version, so it has none. */
export function upgradeProgress(pass: ProvisionPass): UpgradeProgress | null {
  const { version: from, upgrade: before } = pass.cluster.status;
  const to = pass.spec.version;
  if (from === null || from === to) return null;
  return { from, to, stage: stageOf(pass), startedAt: before?.startedAt ?? pass.now.toISOString() };
}
