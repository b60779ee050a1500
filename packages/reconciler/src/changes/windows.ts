import type { ClusterRecord, RecoveryWindowRecord, Repositories } from "@airfield/db";
import { type Actor, admit, formatDuration, recoveryLimits, systemActor, type WindowEnding } from "@airfield/domain";
import { clusterAction } from "./actions.ts";

/** The caller holds the cluster's lock and requeues it. A worker then changes the webhooks. */
export async function openWindow(
  tx: Repositories,
  actor: Actor,
  cluster: ClusterRecord,
  seconds: number,
  namespaces: string[],
): Promise<void> {
  const { id, expiresAt, automatic } = await tx.recoveryWindows.open(cluster, actor, seconds, namespaces);
  const details = { windowId: id, expiresAt: expiresAt.toISOString(), namespaces, automatic };
  await tx.audit.record(actor, clusterAction(cluster, "cluster.recover", details));
  const message = `${actor.name} opened a recovery window for ${formatDuration(seconds)}.`;
  await tx.events.appendForCluster(cluster, "cluster.recovery_opened", message, details);
}

export function closeWindow(tx: Repositories, { id }: RecoveryWindowRecord, ending: WindowEnding): Promise<void> {
  return tx.recoveryWindows.update(id, { state: "closing", ending });
}

/** Once for each outage: a window that opened again whenever it ran out would never expire. */
export async function openIfAutomatic(tx: Repositories, cluster: ClusterRecord): Promise<void> {
  const { automaticRecovery, outageSince } = await tx.diagnoses.get(cluster.id);
  if (!automaticRecovery || outageSince === null) return;
  const life = await tx.clusters.lifeOf(cluster);
  if (life.window || admit(life, "recover").verdict === "refuse") return;
  const [last] = await tx.recoveryWindows.closed(cluster.id, 1);
  if (last?.closedAt && last.closedAt >= outageSince && last.ending !== "answered") return;
  await openWindow(tx, systemActor, cluster, recoveryLimits.defaultSeconds, []);
}
