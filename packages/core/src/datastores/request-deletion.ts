import type { ClusterRecord, OrganizationRecord, Repositories } from "@airfield/db";
import { AirfieldError, type ClusterView, notFound, pendingTeardown } from "@airfield/domain";
import type { Call } from "../call.ts";
import { type ClusterRef, clusterAction, findCluster } from "../clusters/find.ts";
import { viewOf } from "../clusters/view.ts";

/** The one place where a deletion begins. The caller holds the cluster's row. */
async function recordDeletionRequest(call: Call, tx: Repositories, cluster: ClusterRecord): Promise<void> {
  const now = new Date();
  const status = { ...cluster.status, phase: "Deleting" as const, steps: pendingTeardown };
  await tx.clusters.update(cluster.id, { deletionRequestedAt: now, status });
  await tx.schedule.plan(cluster.id, cluster.wakeCount, { nextReconcileAt: now, nextRenewalAt: null, attempts: 0 });
  await tx.schedule.wake(cluster.id);
  await tx.meters.stop(cluster.organizationId, cluster.id);
  await tx.audit.record(call.actor, clusterAction(cluster, "cluster.delete"));
  await tx.events.appendForCluster(cluster, "cluster.deletion_requested", `${call.actor.name} asked to delete it.`);
}

function refuseProtected(clusters: readonly ClusterRecord[]): void {
  const names = clusters.filter(({ spec }) => spec.deletion.protected).map(({ name }) => name);
  if (names.length === 0) return;
  const subject = names.length === 1 ? `Cluster ${names[0]} is` : `Clusters ${names.join(", ")} are`;
  throw new AirfieldError(
    "conflict",
    `${subject} protected from deletion. Set spec.deletion.protected to false first.`,
  );
}

/** Asking again changes nothing. */
export async function requestClusterDeletion(call: Call, ref: ClusterRef): Promise<ClusterView> {
  const { id } = await findCluster(call, ref, "member");
  const after = await call.store.transaction(async (tx) => {
    const cluster = await tx.clusters.lock(id);
    if (cluster === undefined) throw notFound("cluster", ref.name);
    if (cluster.deletionRequestedAt !== null) return cluster;
    refuseProtected([cluster]);
    await recordDeletionRequest(call, tx, cluster);
    return tx.clusters.get(id);
  });
  void call.jobs.hint("teardown", id);
  return viewOf(after);
}

/**
 * Asks for the deletion of all of an organisation's clusters, or of none if one is protected. The caller holds the
 * organisation's lock. The sweep starts them.
 */
export async function requestOrganizationDeletion(
  call: Call,
  tx: Repositories,
  organization: Pick<OrganizationRecord, "id">,
): Promise<void> {
  const clusters: ClusterRecord[] = [];
  for (const id of await tx.clusters.ids({ organizationId: organization.id, deleting: false })) {
    const cluster = await tx.clusters.lock(id);
    if (cluster?.deletionRequestedAt === null) clusters.push(cluster);
  }
  refuseProtected(clusters);
  for (const cluster of clusters) await recordDeletionRequest(call, tx, cluster);
}
