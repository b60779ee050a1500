import { checkSettings } from "@airfield/controlplane";
import { nextVersion, type UpgradeCheck, type UpgradeObstacle } from "@airfield/domain";
import { findObstacles, runningVersion } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { type ClusterRef, findCluster } from "../clusters/find.ts";

/** What stands between a cluster and its next version. It changes nothing. */
export async function checkUpgrade(call: Call, ref: ClusterRef): Promise<UpgradeCheck> {
  const cluster = await findCluster(call, ref, "viewer");
  const running = runningVersion(cluster);
  const next = nextVersion(running);
  if (next === undefined) return { running, next: null, obstacles: [] };
  const settings = checkSettings({ ...cluster.spec, version: next }).map(
    ({ field, message }): UpgradeObstacle => ({
      reason: "SettingRefused",
      message: `${field}: ${message}`,
      forceable: false,
    }),
  );
  const found = cluster.status.version === null ? [] : await findObstacles(call, cluster, next);
  return { running, next, obstacles: [...settings, ...found] };
}
