import type { ClusterRecord, Repositories, TransferChange, TransferRecord } from "@airfield/db";
import { isAirfieldError, isStopped, type JsonObject, transferNoun } from "@airfield/domain";
import { dataLoss } from "../../../datastores/condition.ts";
import { hasOwnSettings } from "../../specs.ts";
import { freeze, thaw } from "../../steps/freeze.ts";
import type { TransferContext } from "./context.ts";
import { digestOf } from "./digest.ts";
import { movesAtOnce } from "./prepare.ts";
import { catchUp } from "./revisions.ts";
import { type CopyFate, saveCopy } from "./save.ts";
import { activate, hasStopped } from "./switch.ts";
import { retire } from "./target.ts";

const startPatienceMs = 10 * 60_000;

function eventData({ id, backupId, sourceName, targetName }: TransferRecord): JsonObject {
  return { transferId: id, backupId, from: sourceName, to: targetName };
}

async function announceEnd(
  tx: Repositories,
  cluster: ClusterRecord,
  transfer: TransferRecord,
  phase: "succeeded" | "failed",
  message: string,
): Promise<TransferChange> {
  const type = `cluster.${transferNoun(transfer.kind)}_${phase === "succeeded" ? "completed" : "failed"}` as const;
  const undo = type === "cluster.restore_completed" && { undoBackupId: transfer.undoBackupId };
  await tx.events.appendForCluster(cluster, type, message, { ...eventData(transfer), ...undo });
  return { phase, message: phase === "failed" ? message : "", finishedAt: tx.clock.now(), broughtBack: [] };
}

/** The reaper has work now, and the next move off the store has its turn. */
async function makeWay({ services: { store, jobs }, transfer }: TransferContext): Promise<void> {
  const { sourceDatastoreId, targetDatastoreId } = transfer;
  await jobs.enqueue("datastores", ...[sourceDatastoreId ?? [], targetDatastoreId ?? []].flat());
  if (transfer.kind !== "move" || sourceDatastoreId === null) return;
  await jobs.enqueue("provision", ...(await store.transfers.nextQueued(sourceDatastoreId, movesAtOnce)));
}

async function succeed(ctx: TransferContext): Promise<void> {
  const { kind, backupId, sourceName, targetName, undoBackupId, retainsSource } = ctx.transfer;
  const source = await ctx.source();
  const undo = undoBackupId === null ? "" : ` What it replaced is in backup ${undoBackupId}.`;
  const message =
    kind === "move"
      ? `Moved from datastore ${sourceName} to ${targetName}.`
      : `Restored from backup ${backupId}.${undo}`;
  await ctx.record("finish the transfer", async (tx, cluster) => {
    if (source !== undefined) await retire(tx, cluster, source, message, retainsSource);
    const backup = kind === "restore" ? await tx.backups.find(backupId ?? "") : undefined;
    // Their Secrets are not in the backup.
    for (const { id, createdAt } of backup ? await tx.joinTokens.ofCluster(cluster.id) : []) {
      if (backup && createdAt > backup.createdAt) await tx.joinTokens.revoke({ clusterId: cluster.id, id });
    }
    return announceEnd(tx, cluster, ctx.transfer, "succeeded", message);
  });
  await makeWay(ctx);
}

/** Going back from a move must lose no write that the target has taken. */
async function targetIsUnwritten(ctx: TransferContext): Promise<boolean> {
  await freeze(ctx, await ctx.target());
  return (await digestOf(ctx.services, await ctx.target())) === ctx.transfer.digest;
}

/** Nothing can tell what a lost copy took, so only a person gives that up. If its store returns, the transfer goes on. */
async function awaitDecision(ctx: TransferContext, loss: string): Promise<void> {
  const { kind, cancelledBy, awaitsDecision } = ctx.transfer;
  if (cancelledBy !== null) {
    const message = `${loss} ${cancelledBy} gave up the writes that it may have taken.`;
    return ctx.record("enter the phase reverting", () => ({ phase: "reverting", message, awaitsDecision: false }));
  }
  if (awaitsDecision) return;
  const { name, organizationName: org } = ctx.cluster;
  const [who, command] =
    kind === "move"
      ? ["An operator", `admin move cancel ${org}/${name}`]
      : ["A member", `backup cancel-restore ${name}`];
  const remedy = `${who} can give those up and go back with \`airfield ${command} --give-up-writes\`.`;
  const message = `${loss} It may have taken writes since the switch. ${remedy}`;
  await ctx.record("ask for a decision", async (tx, cluster) => {
    await tx.events.appendForCluster(
      cluster,
      `cluster.${transferNoun(kind)}_stalled`,
      message,
      eventData(ctx.transfer),
    );
    return { awaitsDecision: true, message };
  });
}

/** The cluster's reconciles start it. This judges the outcome, and the source is kept until then. */
export async function awaitStart(ctx: TransferContext): Promise<void> {
  const { cluster, transfer, now } = ctx;
  const loss = dataLoss(await ctx.target());
  if (loss !== undefined) return awaitDecision(ctx, loss);
  if (transfer.awaitsDecision) {
    return ctx.record("go on with the copy", () => ({ phase: "starting", awaitsDecision: false, cancelledBy: null }));
  }
  const { phase } = cluster.status;
  const neverRan = cluster.firstReadyAt === null && transfer.kind !== "clone";
  const stopped = isStopped(cluster.status);
  // A move's copy was compared with its source, and needs no other proof.
  if (neverRan || phase === "Ready" || (stopped && transfer.kind === "move")) return succeed(ctx);
  await ctx.say(phase === "Suspended" ? "It starts when the suspension ends." : "");
  if (stopped || phase === "Provisioning") return;

  const server = (await ctx.runtime.observe(cluster.id))?.components.find(({ component }) => component === "apiServer");
  if (server !== undefined && server.ready > 0) return succeed(ctx);
  const overdue = now.getTime() - transfer.phaseStartedAt.getTime() > startPatienceMs;
  if (!server?.crash?.cannotStart && !overdue) return;
  // A new cluster has nothing to go back to, and would get the same settings each time. So its owner mends them.
  if (transfer.kind === "clone" && hasOwnSettings(cluster.spec)) return succeed(ctx);
  if (transfer.kind === "move" && !(await targetIsUnwritten(ctx))) return succeed(ctx);
  const cause = cluster.status.conditions.find(({ type }) => type === "Ready")?.message ?? "";
  await ctx.enter("reverting", `The API server did not start on the copy. ${cause}`.trim());
}

/** Puts the cluster back on the placement that it had. A store that does not answer cannot hold this up. */
export async function revert(ctx: TransferContext): Promise<void> {
  const { kind, message: cause, targetPlacementId, fromVersion } = ctx.transfer;
  const [source, target] = await Promise.all([ctx.source(), ctx.placement(targetPlacementId)]);
  const unlessRefused = (error: unknown): boolean | Promise<never> => isAirfieldError(error) || Promise.reject(error);
  let copy: CopyFate | undefined = {};
  if (target?.active) {
    if (!(await hasStopped(ctx))) return;
    const lost = dataLoss(target) !== undefined;
    if (kind !== "move" && !lost) copy = await saveCopy(ctx, target);
    if (copy === undefined) return;
    // A move's target that is still there was found unwritten, so no API server got as far as serving from it.
    const mayHaveServed = source !== undefined && (kind !== "move" || lost);
    if (mayHaveServed && !(await catchUp(ctx, target, source).catch(unlessRefused))) return;
  }
  if (source?.frozenAt) await thaw(ctx, source).catch(unlessRefused);

  const sentences = [
    `The ${transferNoun(kind)} failed.`,
    cause,
    kind !== "clone" && "The cluster's data is as it was.",
    copy.note,
  ];
  const message = sentences.filter(Boolean).join(" ");
  await ctx.record("abandon the transfer", async (tx, cluster) => {
    if (target?.active) await activate(tx, cluster, source, fromVersion);
    if (target !== undefined) await retire(tx, cluster, target, `A ${transferNoun(kind)} failed.`, copy.retained);
    return announceEnd(tx, cluster, ctx.transfer, "failed", message);
  });
  await makeWay(ctx);
}
