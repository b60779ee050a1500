import { systemActor } from "@airfield/domain";
import { blocked, done, type StepResult, waiting } from "../../engine/step.ts";
import type { ClusterContext } from "../context.ts";

const retryMs = 60_000;

/** Holds a new version back until the data of the old one is safe. The backup's end wakes the cluster. */
export async function backUpBeforeUpgrade(ctx: ClusterContext): Promise<StepResult> {
  const { cluster, spec, services } = ctx;
  const { version: running, upgrade } = cluster.status;
  const begun = upgrade?.to === spec.version && upgrade.stage !== "fetching";
  if (running === null || running === spec.version || begun || !spec.backups.beforeUpgrade) return done;

  const [latest] = await services.store.backups.list({ clusterId: cluster.id, kind: "upgrade" }, 1);
  const backup = latest?.generation === cluster.generation ? latest : undefined;
  if (backup?.state === "completed") return done;
  const failed = backup?.state === "failed";
  if (backup === undefined || (failed && ctx.now.getTime() - Number(backup.finishedAt) >= retryMs)) {
    const { id } = await ctx.commit("ask for a backup", (tx) =>
      tx.backups.request(cluster, "upgrade", systemActor.name),
    );
    await services.jobs.enqueue("backups", id);
  }
  if (!failed) return waiting(`Backing up before the upgrade to ${spec.version}.`, 3000);
  return blocked(
    "BackupFailed",
    `The backup before the upgrade failed. ${backup.message}`,
    "Airfield keeps trying. To upgrade without one, set spec.backups.beforeUpgrade to false.",
  );
}
