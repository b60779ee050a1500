import type { HeldCluster, Repositories } from "@airfield/db";
import { type ClusterView, conflict, isStepDone, type OrganizationView, orNotFound } from "@airfield/domain";
import { skipFinalBackup } from "@airfield/reconciler/changes";
import { organizationAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { changeAccess } from "../identity/authorize.ts";
import { toOrganizationView } from "../identity/views.ts";
import { declinedBackup } from "./decline-backup.ts";
import { type ClusterRef, clusterAction, findCluster } from "./find.ts";
import { viewOf } from "./view.ts";

/** The one place where a deletion begins. The caller holds the rows of one cluster, or of all that the organisation has. */
async function recordDeletionRequest(call: Call, tx: Repositories, clusters: HeldCluster[]): Promise<void> {
  const [first, ...others] = clusters;
  if (first === undefined) return;
  refuseProtected(clusters);
  const { organizationId } = first;
  await tx.clusters.markDeleting(clusters.map(({ id }) => id));
  await tx.meters.stop(organizationId, others.length === 0 ? first.id : undefined);
  await tx.audit.recordAll(
    call.actor,
    clusters.map((cluster) => clusterAction(cluster, "cluster.delete")),
  );
  const message = `${call.actor.name} asked to delete it.`;
  await tx.events.appendForClusters(organizationId, clusters, "cluster.deletion_requested", message);
}

function refuseProtected(clusters: readonly HeldCluster[]): void {
  const names = clusters.flatMap((cluster) => (cluster.protected ? [cluster.name] : []));
  if (names.length === 0) return;
  const subject = names.length === 1 ? `Cluster ${names[0]} is` : `Clusters ${names.join(", ")} are`;
  throw conflict(`${subject} protected from deletion. Set spec.deletion.protected to false first.`);
}

/** Asking again changes nothing, except that it can decline a final backup that holds the deletion up. */
export async function requestClusterDeletion(call: Call, ref: ClusterRef & { backup?: boolean }): Promise<ClusterView> {
  const { id } = await findCluster(call, ref, "member");
  const declined = await declinedBackup(call, ref);
  const after = await call.store.transaction(async (tx) => {
    const cluster = orNotFound(await tx.clusters.lock(id), "cluster", ref.name);
    if (cluster.deletionRequestedAt === null)
      await recordDeletionRequest(call, tx, [{ ...cluster, protected: cluster.spec.deletion.protected }]);
    if (declined !== null && !isStepDone(cluster.status.steps, "takeFinalBackup")) {
      await tx.audit.record(call.actor, clusterAction(cluster, "cluster.decline_backup"));
      await skipFinalBackup(tx, cluster, declined);
      await tx.schedule.requeue(id);
    }
    return tx.clusters.get(id);
  });
  void call.jobs.enqueue("teardown", id);
  return viewOf(after);
}

/** The organisation goes with its last cluster, or at once if it has none. */
export function deleteOrganization(call: Call, { org }: { org: string }): Promise<OrganizationView> {
  return changeAccess(call, org, "owner", async (tx, membership) => {
    if (membership.organization.deletionRequestedAt !== null) return toOrganizationView(membership);
    const organization = await tx.organizations.markForDeletion(membership.organization.id);
    await tx.audit.record(call.actor, organizationAction(organization, "delete"));
    // All of its clusters, or none if one is protected. The sweep starts them.
    await recordDeletionRequest(call, tx, await tx.clusters.lockAll(organization.id));
    await tx.organizations.removeIfEmptied(organization.id);
    return toOrganizationView({ ...membership, organization });
  });
}
