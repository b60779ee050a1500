import type { ClusterLife, ClusterRecord, Repositories } from "@airfield/db";
import { type ClusterView, type Intent, orNotFound, type Role, requireAdmission } from "@airfield/domain";
import { noteCluster } from "@airfield/log";
import type { Call } from "../call.ts";
import { authorize } from "../identity/index.ts";
import { viewOf } from "./view.ts";

export { clusterAction } from "@airfield/reconciler/changes";

export interface ClusterRef {
  org: string;
  name: string;
}

export async function findCluster(call: Call, { org, name }: ClusterRef, needed: Role): Promise<ClusterRecord> {
  const { organization } = await authorize(call, org, needed);
  const cluster = orNotFound(await call.store.clusters.findByName(organization.id, name), "cluster", name);
  noteCluster(cluster.id);
  return cluster;
}

/** Holds the row until the transaction ends. Refuses unless the cluster's state admits `intent`. */
export async function lockAndAdmit(
  tx: Repositories,
  id: string,
  intent: Intent,
  purpose?: string,
): Promise<ClusterLife> {
  const locked = orNotFound(await tx.clusters.lock(id), "cluster with the id", id);
  const cluster = await tx.clusters.lifeOf(locked);
  requireAdmission(cluster, intent, purpose);
  return cluster;
}

/** Runs `change` on the locked row. If it says that it changed something, the cluster is requeued. */
export async function changeCluster(
  call: Call,
  ref: ClusterRef,
  { role, intent, purpose }: { role: Role; intent: Intent; purpose?: string },
  change: (tx: Repositories, cluster: ClusterLife) => Promise<"changed" | "unchanged">,
): Promise<ClusterView> {
  const { id } = await findCluster(call, ref, role);
  const after = await call.store.transaction(async (tx) => {
    const cluster = await lockAndAdmit(tx, id, intent, purpose);
    if ((await change(tx, cluster)) === "unchanged") return cluster;
    await tx.schedule.requeue(id);
    return tx.clusters.get(id);
  });
  if (after.nextReconcileAt !== null) void call.jobs.enqueue("provision", id);
  return viewOf(after);
}
