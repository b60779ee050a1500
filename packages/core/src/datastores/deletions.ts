import type { ClusterRecord, PlacementRecord, Repositories } from "@airfield/db";
import {
  addSeconds,
  conflict,
  type DeletionAttempt,
  type DeletionView,
  deletionRules,
  deletionView,
  leftoversOf,
  orNotFound,
  type Page,
  type PageInput,
  toView,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { clusterAction } from "../clusters/find.ts";
import { pageOfClusters } from "../clusters/read.ts";
import { requireOperator } from "../identity/index.ts";
import type { RegionRef } from "../regions/read.ts";
import { findPlace, findPlaceFilter, type PlaceRef } from "./place.ts";
import type { DatastoreRef } from "./read.ts";

const shownAttempts = 100;

function deletionViewOf(call: Call, cluster: ClusterRecord, placements: PlacementRecord[]): DeletionView {
  const { status } = cluster;
  const requestedAt = cluster.deletionRequestedAt ?? cluster.createdAt;
  const { policy, orphanAfterSeconds } = deletionRules(cluster.spec, call.settings);
  // The steps in a lost region are passed over, and stay pending.
  const step =
    status.steps.find(({ state }) => state === "blocked") ?? status.steps.find(({ state }) => state !== "done");
  return toView(deletionView, {
    ...cluster,
    org: cluster.organizationName,
    datastore: placements.find(({ active }) => active)?.datastore ?? null,
    requestedAt,
    step: step?.title ?? null,
    cause: step?.state === "blocked" ? step.message : null,
    nextAttemptAt: cluster.nextReconcileAt,
    policy,
    orphansAt: orphanAfterSeconds === null ? null : addSeconds(requestedAt, orphanAfterSeconds),
    steps: status.steps,
    leftovers: leftoversOf(cluster, placements, policy),
  });
}

export async function findDeletion(store: Repositories, id: string): Promise<ClusterRecord> {
  const cluster = orNotFound(await store.clusters.find(id), "cluster with the id", id);
  if (cluster.deletionRequestedAt === null) {
    throw conflict(`Cluster ${cluster.name} is not being deleted. Delete it first.`);
  }
  return cluster;
}

/** Every deletion that has not ended, from the moment it is asked for. */
export async function listDeletions(
  call: Call,
  input: PageInput & Partial<DatastoreRef & RegionRef>,
): Promise<Page<DeletionView>> {
  const { datastoreId, regionId } = await findPlaceFilter(call, input);
  const ids = datastoreId === undefined ? undefined : await call.store.deletions.ids({ datastoreId });
  const { items, nextCursor } = await pageOfClusters(call, { deleting: true, ids, regionId }, input);
  const placements = await call.store.placements.ofClusters(...items.map(({ id }) => id));
  const byCluster = Map.groupBy(placements, ({ clusterId }) => clusterId);
  return { items: items.map((cluster) => deletionViewOf(call, cluster, byCluster.get(cluster.id) ?? [])), nextCursor };
}

export async function getDeletion(
  call: Call,
  { id }: { id: string },
): Promise<DeletionView & { history: DeletionAttempt[] }> {
  requireOperator(call);
  const cluster = await findDeletion(call.store, id);
  const view = deletionViewOf(call, cluster, await call.store.placements.ofClusters(id));
  return { ...view, history: await call.store.deletions.attempts(id, shownAttempts) };
}

export async function retryDeletion(call: Call, { id }: { id: string }): Promise<DeletionView> {
  requireOperator(call);
  const view = await call.store.transaction(async (tx) => {
    await tx.schedule.requeue(id);
    const cluster = await findDeletion(tx, id);
    await tx.audit.record(call.actor, clusterAction(cluster, "deletion.retry"));
    return deletionViewOf(call, cluster, await tx.placements.ofClusters(id));
  });
  if (view.datastore) void call.jobs.enqueue("datastores", view.datastore.id);
  void call.jobs.enqueue("regions", view.region.id);
  void call.jobs.enqueue("teardown", id);
  return view;
}

export async function retryDeletionsOn(call: Call, ref: PlaceRef): Promise<{ clusterIds: string[] }> {
  const place = await findPlace(call, ref);
  const clusterIds = await call.store.transaction(async (tx) => {
    const ids = await tx.deletions.ids(place.filter);
    // One by one, so that the rows are locked in order.
    for (const id of ids) await tx.schedule.requeue(id);
    await tx.audit.record(call.actor, place.action("retry_deletions", { count: ids.length }));
    return ids;
  });
  place.enqueue();
  void call.jobs.enqueue("teardown", ...clusterIds);
  return { clusterIds };
}
