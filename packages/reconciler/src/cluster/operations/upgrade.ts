import type { UpgradeProgress, UpgradeStage } from "@airfield/domain";
import type { ClusterContext } from "../context.ts";

function stageOf({ bundle, observation, cluster }: ClusterContext): UpgradeStage {
  if (bundle === undefined || observation?.hash !== bundle.hash) return cluster.status.upgrade?.stage ?? "fetching";
  return observation.apiServer === "serving" ? "switching" : observation.apiServer;
}

/** For a pass that has not converged. After a rollback it runs the old version, so it has none. */
export function upgradeProgress(ctx: ClusterContext): UpgradeProgress | null {
  const { version: from, upgrade: before } = ctx.cluster.status;
  const to = ctx.spec.version;
  if (from === null || from === to) return null;
  return { from, to, stage: stageOf(ctx), startedAt: before?.startedAt ?? ctx.now.toISOString() };
}
