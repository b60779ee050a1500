import type { ApiKeyRecord, InvitationRecord, Repositories } from "@airfield/db";
import type { Actor } from "@airfield/domain";
import { invitationAction, keyAction } from "../audit-actions.ts";

// The functions here return the clusters they requeued, to be enqueued once the transaction has committed.

export async function revokeKubeconfigs(
  tx: Repositories,
  filter: Parameters<Repositories["grants"]["revoke"]>[0],
): Promise<string[]> {
  const { role: _, ...maker } = filter;
  // Clusters before their tokens and grants, which is the order in which an erasure takes them.
  await tx.clusters.lockAccessedBy(filter.actorId, filter.organizationId);
  // Whoever may no longer hold an admin kubeconfig may not let machines in either.
  await tx.joinTokens.revoke(maker);
  const clusterIds = await tx.grants.revoke(filter);
  await tx.schedule.requeue(...clusterIds);
  return clusterIds;
}

export async function withdrawInvitations(
  tx: Repositories,
  actor: Actor,
  invitations: readonly InvitationRecord[],
): Promise<void> {
  for (const invitation of invitations) {
    await tx.invitations.remove(invitation.id);
    await tx.audit.record(actor, invitationAction(invitation, "revoke"));
  }
}

/** Removes keys, with the kubeconfigs they fetched and the invitations that an organisation's key left open. */
export async function revokeKeys(tx: Repositories, actor: Actor, keys: readonly ApiKeyRecord[]): Promise<string[]> {
  // Every key before any cluster: a kubeconfig under way holds its key and then waits for its cluster.
  for (const key of keys) await tx.apiKeys.remove(key.id);
  const requeued: string[] = [];
  for (const key of keys) {
    await tx.audit.record(actor, keyAction(key, "revoke"));
    if (key.organizationId !== null) {
      await withdrawInvitations(tx, actor, await tx.invitations.createdBy(key.organizationId, key.id));
    }
    const fetched = key.userId === null ? { actorId: key.id } : { actorId: key.userId, keyId: key.id };
    requeued.push(...(await revokeKubeconfigs(tx, fetched)));
  }
  return requeued;
}
