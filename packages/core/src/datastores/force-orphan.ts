import { deletionRules, leftoversOf, type Orphaning, orNotFound, refuseField } from "@airfield/domain";
import { eraseCluster } from "@airfield/reconciler/changes";
import type { Call } from "../call.ts";
import { clusterAction } from "../clusters/find.ts";
import { requireOperator } from "../identity/index.ts";
import { findDeletion } from "./deletions.ts";
import { enqueueReaper, orphanViewOf } from "./orphans.ts";
import { findPlace, type PlaceRef } from "./place.ts";

interface Decision {
  reason: string;
  /** The name, typed again. */
  confirm: string;
}

function refuseUnconfirmed({ confirm }: Decision, kind: string, name: string): void {
  if (confirm !== name) throw refuseField("confirm", `This is not the ${kind}'s name. Type ${name} to go on.`);
}

/**
 * One transaction, and no worker: it ends at once whatever hangs. The lease goes with the row, so an attempt that is
 * under way can commit nothing more. Returns the new orphans' ids, or undefined when the deletion ended first.
 */
function orphanCluster(call: Call, id: string, reason: string): Promise<string[] | undefined> {
  return call.store.transaction(async (tx) => {
    const seen = await tx.clusters.find(id);
    if (seen !== undefined) await tx.organizations.lock(seen.organizationId);
    const cluster = await tx.clusters.lock(id);
    if (cluster === undefined) return undefined;
    const { policy } = deletionRules(cluster.spec, call.settings);
    const leftovers = leftoversOf(cluster, await tx.placements.ofClusters(id), policy);
    const left = leftovers.map(({ kind, name }) => ({ kind, name }));
    await tx.audit.record(call.actor, clusterAction(cluster, "deletion.orphan", { reason, left }));
    return eraseCluster(tx, cluster, { leftovers, reason, decidedBy: call.actor.name });
  });
}

async function report(call: Call, clusterIds: string[], orphanIds: string[]): Promise<Orphaning> {
  const orphans = await call.store.orphans.list({ ids: orphanIds });
  enqueueReaper(call, orphans);
  void call.jobs.enqueue("provision", ...(await call.store.placements.requeueClusters()).provision);
  return { clusterIds, orphans: orphans.map(orphanViewOf) };
}

export async function forceOrphan(call: Call, input: Decision & { id: string }): Promise<Orphaning> {
  requireOperator(call);
  const { id, name } = await findDeletion(call.store, input.id);
  refuseUnconfirmed(input, "cluster", name);
  const orphanIds = orNotFound(await orphanCluster(call, id, input.reason), "cluster with the id", id);
  return report(call, [id], orphanIds);
}

/** With `clusterIds`, a deletion that began after the operator looked is left alone. */
export async function forceOrphanOn(
  call: Call,
  input: Decision & PlaceRef & { clusterIds?: string[] },
): Promise<Orphaning> {
  const place = await findPlace(call, input);
  refuseUnconfirmed(input, place.kind, place.name);
  const wanted = (await call.store.deletions.ids(place.filter)).filter((id) => input.clusterIds?.includes(id) ?? true);
  await call.store.audit.record(
    call.actor,
    place.action("orphan_deletions", { reason: input.reason, count: wanted.length }),
  );
  const made = new Map<string, string[]>();
  for (const id of wanted) {
    const orphanIds = await orphanCluster(call, id, input.reason);
    if (orphanIds !== undefined) made.set(id, orphanIds);
  }
  return report(call, [...made.keys()], [...made.values()].flat());
}
