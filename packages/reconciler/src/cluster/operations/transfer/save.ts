// What a restore gives up is backed up first: the cluster's data, or the copy if that has taken writes.
import type { PlacementRecord } from "@airfield/db";
import { conflict, isAirfieldError, stopsCleanup } from "@airfield/domain";
import { snapshotOf } from "../../../backups/snapshot.ts";
import { freeze } from "../../steps/freeze.ts";
import { findSafetyBackup, safetyBackup } from "../../steps/safety-backup.ts";
import type { TransferContext } from "./context.ts";
import { digestOf } from "./digest.ts";

const retention = "The data is retained there, until an operator releases it.";

function goOnWithout(ctx: TransferContext, why: string, retainsSource = false): Promise<void> {
  return ctx.record("skip the backup of what is replaced", async (tx, cluster) => {
    const backupSkipped = retainsSource ? `${why} ${retention}` : why;
    const message = `What the restore replaces is not backed up. ${backupSkipped}`;
    await tx.events.appendForCluster(cluster, "backup.skipped", message, { kind: "restore" });
    return { phase: "copying", backupSkipped, retainsSource };
  });
}

/** A restore is needed most when its source is gone. Says whether that is so, and the restore has gone on. */
async function leftUnreadable(ctx: TransferContext, source: PlacementRecord): Promise<boolean> {
  try {
    await snapshotOf(ctx.services, source);
    return false;
  } catch (error) {
    if (!isAirfieldError(error)) throw error;
    const mayReturn = error.code === "unavailable";
    const { cause } = source.datastore.health;
    // One failed call does not make an outage.
    if (mayReturn && (cause === null || !stopsCleanup(cause))) throw error;
    await goOnWithout(ctx, error.message, mayReturn);
    return true;
  }
}

export async function saveSource(ctx: TransferContext): Promise<void> {
  const { cluster, transfer } = ctx;
  const source = await ctx.source();
  if (transfer.backupSkipped !== null) return goOnWithout(ctx, transfer.backupSkipped);
  if (!source?.provisionedAt || cluster.keysCreatedAt === null) return goOnWithout(ctx, "The cluster held no data.");
  if (await leftUnreadable(ctx, source)) return;
  // Before the backup is asked for, so that it holds every write that was acknowledged.
  if ((await findSafetyBackup(ctx, transfer.id)) === undefined) await freeze(ctx, source);
  const { id, state, message } = await safetyBackup(ctx, "restore", transfer.id);
  if (state === "failed") {
    const command = `airfield backup restore ${cluster.name} ${transfer.backupId} --no-backup`;
    throw conflict(
      `What it replaces could not be backed up. ${message} An admin can do without that with \`${command}\`.`,
    );
  }
  if (state === "completed")
    await ctx.record("enter the phase copying", () => ({ phase: "copying", undoBackupId: id }));
}

export interface CopyFate {
  /** What to say of its writes. */
  note?: string;
  retained?: boolean;
}

/** For a stopped copy that is given up. Undefined while its writes are being saved. */
export async function saveCopy(ctx: TransferContext, copy: PlacementRecord): Promise<CopyFate | undefined> {
  const guards = `${ctx.transfer.id} going back`;
  if ((await findSafetyBackup(ctx, guards)) === undefined) {
    const digest = await digestOf(ctx.services, copy).catch((error: unknown) =>
      isAirfieldError(error) ? undefined : Promise.reject(error),
    );
    if (digest === ctx.transfer.digest) return {};
  }
  const { id, state, message } = await safetyBackup(ctx, "restore", guards);
  if (state === "completed") return { note: `What the copy held is in backup ${id}.` };
  if (state !== "failed") return undefined;
  const note = `What the copy held on datastore ${copy.datastore.name} could not be backed up. ${message} ${retention}`;
  return { note, retained: true };
}
