import type { AuditedAction, ClusterRecord, Repositories } from "@airfield/db";
import { AirfieldError, type ClusterView, type JsonObject, notFound, type Role } from "@airfield/domain";
import { noteCluster } from "@airfield/log";
import { refuseIfSuspended } from "../billing/admission.ts";
import type { Call } from "../call.ts";
import { authorize } from "../identity/index.ts";
import { viewOf } from "./view.ts";

export interface ClusterRef {
  org: string;
  name: string;
}

export async function findCluster(call: Call, { org, name }: ClusterRef, needed: Role): Promise<ClusterRecord> {
  const { organization } = await authorize(call, org, needed);
  const cluster = await call.store.clusters.findByName(organization.id, name);
  if (cluster === undefined) throw notFound("cluster", name);
  noteCluster(cluster.id);
  return cluster;
}

export function refuseIfDeleting({ name, deletionRequestedAt }: ClusterRecord): void {
  if (deletionRequestedAt !== null) throw new AirfieldError("conflict", `Cluster ${name} is being deleted.`);
}

/** Runs `change` on the locked row. If it says that it changed something, a worker is woken. */
export async function changeCluster(
  call: Call,
  ref: ClusterRef,
  needed: Role,
  change: (tx: Repositories, cluster: ClusterRecord) => Promise<"changed" | "unchanged">,
): Promise<ClusterView> {
  const { id } = await findCluster(call, ref, needed);
  const after = await call.store.transaction(async (tx) => {
    const cluster = await tx.clusters.lock(id);
    if (cluster === undefined) throw notFound("cluster", ref.name);
    refuseIfDeleting(cluster);
    refuseIfSuspended(await tx.accounts.get(cluster.organizationId));
    if ((await change(tx, cluster)) === "unchanged") return cluster;
    await tx.schedule.requeue(id);
    return tx.clusters.get(id);
  });
  if (after.nextReconcileAt !== null) void call.jobs.enqueue("provision", id);
  return viewOf(after);
}

export function clusterAction(
  cluster: Pick<ClusterRecord, "id" | "name" | "organizationId">,
  action: string,
  details?: JsonObject,
): AuditedAction {
  const { organizationId, id, name } = cluster;
  noteCluster(id);
  return { organizationId, action, target: { kind: "cluster", id, name }, details };
}
