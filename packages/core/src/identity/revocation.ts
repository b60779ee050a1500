import type { DerivedAccessRecord, Maker, Repositories } from "@airfield/db";
import { type Actor, canBeTakenOver, chosenIds, keptIds, refuseField } from "@airfield/domain";
import { derivedAccessAction, keyAction } from "../audit-actions.ts";
import type { Loss } from "./losses.ts";

function takenOver({ items, heir }: Loss, takeOver: readonly string[]): [DerivedAccessRecord, Maker][] {
  if (takeOver.length === 0) return [];
  if (heir === undefined) {
    throw refuseField("takeOver", "Your own access ends with this change, so another admin has to make it.");
  }
  const possible = new Map(items.filter(canBeTakenOver).map((item) => [item.id, item]));
  return [...chosenIds(items, takeOver)].map((id) => {
    const item = possible.get(id);
    if (item !== undefined) return [item, heir];
    throw refuseField("takeOver", `${JSON.stringify(id)} is not among what can be taken over. See the preview.`);
  });
}

/** Returns the clusters that must now refuse a kubeconfig or a join token. */
async function end(tx: Repositories, item: DerivedAccessRecord): Promise<string[]> {
  const { kind, id, clusterId, createdById: actorId } = item;
  if (kind === "hook") await tx.hooks.remove(id);
  if (kind === "invitation") await tx.invitations.remove(id);
  if (kind === "apiKey" || kind === "token") await removeKey(tx, id);
  if (clusterId === null) return [];
  if (kind === "kubeconfig") return tx.grants.revoke({ actorId, accessId: id });
  await tx.joinTokens.revoke({ clusterId, id });
  return [clusterId];
}

async function removeKey(tx: Repositories, id: string): Promise<void> {
  await tx.apiKeys.remove(id);
  await tx.passwordLinks.removeCreatedWith(id);
}

/**
 * Ends all of a loss that is not taken over. The caller has locked the organisations concerned since before it was read.
 * Returns the clusters that were requeued, to be enqueued once the transaction has committed.
 */
export async function revoke(
  tx: Repositories,
  actor: Actor,
  loss: Loss,
  takeOver: readonly string[],
): Promise<string[]> {
  const { name, items, key, successor } = loss;
  const passing = takenOver(loss, takeOver);
  if (successor !== undefined) passing.push([successor.item, successor.maker]);
  const kept = keptIds(items, takeOver);
  const ending = items.filter(({ id }) => !kept.has(id));
  // Clusters before their tokens and grants, which is the order in which an erasure takes them.
  for (const id of new Set(items.flatMap(({ clusterId }) => clusterId ?? []).sort())) await tx.clusters.lock(id);

  for (const [item, maker] of passing) await tx.derivedAccess.handOver(item, maker);
  if (key !== undefined) await removeKey(tx, key.id);
  const requeued = new Set<string>();
  for (const item of ending) for (const id of await end(tx, item)) requeued.add(id);
  await tx.schedule.requeue(...requeued);
  await tx.audit.recordAll(actor, [
    ...(key === undefined ? [] : [keyAction(key, "revoke")]),
    ...passing.map(([item, maker]) => derivedAccessAction(item, "takeOver", { from: name, to: maker.createdByName })),
    ...ending.map((item) => derivedAccessAction(item, "end", { endedWith: name })),
  ]);
  return [...requeued];
}
