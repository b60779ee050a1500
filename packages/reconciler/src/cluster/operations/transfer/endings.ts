import type { ClusterRecord, Repositories, TransferChange, TransferRecord } from "@airfield/db";
import { isAirfieldError, transferNoun } from "@airfield/domain";
import { wasReplaced } from "../../../datastores/condition.ts";
import { freeze, thaw } from "../../steps/freeze.ts";
import type { TransferContext } from "./context.ts";
import { digestOf } from "./digest.ts";
import { movesAtOnce } from "./prepare.ts";
import { catchUp } from "./revisions.ts";
import { activate, hasStopped } from "./switch.ts";
import { retire } from "./target.ts";

const startPatienceMs = 10 * 60_000;

async function announceEnd(
  tx: Repositories,
  cluster: ClusterRecord,
  { id: transferId, kind, backupId, sourceName: from, targetName: to }: TransferRecord,
  phase: "succeeded" | "failed",
  message: string,
): Promise<TransferChange> {
  const type = `cluster.${transferNoun(kind)}_${phase === "succeeded" ? "completed" : "failed"}` as const;
  await tx.events.appendForCluster(cluster, type, message, { transferId, backupId, from, to });
  return { phase, message: phase === "failed" ? message : "", finishedAt: tx.clock.now() };
}

/** The reaper has work now, and the next move off the store has its turn. */
async function makeWay({ services: { store, jobs }, transfer }: TransferContext): Promise<void> {
  const { sourceDatastoreId, targetDatastoreId } = transfer;
  await jobs.enqueue("datastores", ...[sourceDatastoreId ?? [], targetDatastoreId ?? []].flat());
  if (transfer.kind !== "move" || sourceDatastoreId === null) return;
  await jobs.enqueue("provision", ...(await store.transfers.nextQueued(sourceDatastoreId, movesAtOnce)));
}

async function succeed(ctx: TransferContext): Promise<void> {
  const { kind, backupId, sourceName, targetName } = ctx.transfer;
  const source = await ctx.source();
  const message =
    kind === "move" ? `Moved from datastore ${sourceName} to ${targetName}.` : `Restored from backup ${backupId}.`;
  await ctx.record("finish the transfer", async (tx, cluster) => {
    if (source !== undefined) await retire(tx, cluster, source, message);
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

/** The cluster's reconciles start it. This judges the outcome, and the source is kept until then. */
export async function awaitStart(ctx: TransferContext): Promise<void> {
  const { cluster, transfer, now } = ctx;
  const target = await ctx.target();
  const { name, state, health } = target.datastore;
  if (state === "lost" || wasReplaced(target, health.incarnation)) {
    return ctx.enter("reverting", `Datastore ${name} was lost before the control plane had started on it.`);
  }
  const { phase } = cluster.status;
  const neverRan = cluster.firstReadyAt === null && transfer.kind !== "clone";
  if (neverRan || ["Ready", "Sleeping", "Suspended"].includes(phase)) return succeed(ctx);
  if (phase === "Provisioning") return;

  const server = (await ctx.runtime.observe(cluster.id))?.components.find(({ component }) => component === "apiServer");
  if (server !== undefined && server.ready > 0) return succeed(ctx);
  const overdue = now.getTime() - transfer.phaseStartedAt.getTime() > startPatienceMs;
  if (!server?.crash?.cannotStart && !overdue) return;
  if (transfer.kind === "move" && !(await targetIsUnwritten(ctx))) return succeed(ctx);
  const cause = cluster.status.conditions.find(({ type }) => type === "Ready")?.message ?? "";
  await ctx.enter("reverting", `The API server did not start on the copy. ${cause}`.trim());
}

/** Puts the cluster back on the placement that it had. A store that does not answer cannot hold this up. */
export async function revert(ctx: TransferContext): Promise<void> {
  const { kind, message: cause, targetPlacementId, fromVersion } = ctx.transfer;
  const [source, target] = await Promise.all([ctx.source(), ctx.placement(targetPlacementId)]);
  const unlessRefused = (error: unknown): boolean | Promise<never> => isAirfieldError(error) || Promise.reject(error);
  if (target?.active) {
    if (!(await hasStopped(ctx))) return;
    // A move's target that was frozen was found unwritten, so no API server got as far as serving from it.
    const mayHaveServed = source !== undefined && target.frozenAt === null;
    if (mayHaveServed && !(await catchUp(ctx, target, source).catch(unlessRefused))) return;
  }
  if (source?.frozenAt) await thaw(ctx, source).catch(unlessRefused);

  const message = `The ${transferNoun(kind)} failed. ${cause}${kind === "clone" ? "" : " The cluster's data is as it was."}`;
  await ctx.record("abandon the transfer", async (tx, cluster) => {
    if (target?.active) await activate(tx, cluster, source, fromVersion);
    if (target !== undefined) await retire(tx, cluster, target, `A ${transferNoun(kind)} failed.`);
    return announceEnd(tx, cluster, ctx.transfer, "failed", message);
  });
  await makeWay(ctx);
}
