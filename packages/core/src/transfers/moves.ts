import type { ClusterRecord, CountedDatastore, PlacementRecord, Repositories, TransferRecord } from "@airfield/db";
import {
  conflict,
  type DrainResult,
  type Intent,
  isAirfieldError,
  isPooled,
  type MoveView,
  notFound,
  type Page,
  refuseField,
  requireAdmission,
  unfitForMove,
} from "@airfield/domain";
import { datastoreAction } from "../audit-actions.ts";
import type { Call } from "../call.ts";
import { clusterAction, lockAndAdmit } from "../clusters/find.ts";
import { transferViewOf } from "../clusters/view.ts";
import { findPlaceFilter } from "../datastores/place.ts";
import { type DatastoreRef, findDatastore } from "../datastores/read.ts";
import { cordonDatastore } from "../datastores/service.ts";
import { requireOperator } from "../identity/index.ts";
import { cancelTransfer, leaving } from "./admission.ts";

export interface MoveOptions {
  /** By default the emptiest store that fits. */
  to?: string;
  maxRevisionGap?: number;
}

const listedMoves = 1000;

function moveViewOf(transfer: TransferRecord, clusterName: string, org: string): MoveView {
  return { ...transferViewOf(transfer), clusterId: transfer.clusterId, clusterName, org };
}

/** `reference` is an id, or ORG/NAME. */
async function findAnywhere(call: Call, reference: string): Promise<ClusterRecord> {
  requireOperator(call);
  const { clusters, organizations } = call.store;
  const [, slug, name] = /^([^/]+)\/(.+)$/.exec(reference) ?? [];
  const organization = slug === undefined ? undefined : await organizations.findBySlug(slug);
  const cluster = await (organization && name ? clusters.findByName(organization.id, name) : clusters.find(reference));
  if (cluster === undefined || isPooled(cluster)) throw notFound("cluster", reference);
  return cluster;
}

async function onCluster(
  call: Call,
  id: string,
  intent: Intent,
  change: (tx: Repositories, cluster: ClusterRecord) => Promise<unknown>,
): Promise<MoveView> {
  const { transfer, name, organizationName } = await call.store.transaction(async (tx) => {
    await change(tx, await lockAndAdmit(tx, id, intent));
    await tx.schedule.requeue(id);
    return tx.clusters.get(id);
  });
  if (transfer === null) throw new Error(`${id} has lost its move.`);
  void call.jobs.enqueue("provision", id);
  return moveViewOf(transfer, name, organizationName);
}

/** The worker checks again when the move has its turn. This refuses at once what is hopeless now. */
function refuseWithoutTarget(
  cluster: ClusterRecord,
  others: CountedDatastore[],
  to: CountedDatastore | undefined,
): void {
  if (to === undefined) {
    if (others.some((store) => unfitForMove(store, cluster) === undefined)) return;
    const cause = `No other datastore in the region of ${cluster.name} takes clusters.`;
    throw conflict(`${cause} Add one with \`airfield admin datastore add\`.`);
  }
  const elsewhere = others.some(({ id }) => id === to.id);
  const fault = elsewhere ? unfitForMove(to, cluster) : `Cluster ${cluster.name} is on datastore ${to.name} already.`;
  if (fault !== undefined) throw refuseField("to", fault, "conflict");
}

interface Destination {
  stores: CountedDatastore[];
  to: CountedDatastore | undefined;
  maxRevisionGap: number | undefined;
}

async function destinationOf(call: Call, { to, maxRevisionGap }: MoveOptions): Promise<Destination> {
  const asked = to === undefined ? undefined : await findDatastore(call, to);
  return { stores: await call.store.datastores.list(), to: asked, maxRevisionGap };
}

/** Gives the data that would move. */
async function admitMove(
  tx: Repositories,
  cluster: ClusterRecord,
  { stores, to }: Destination,
): Promise<PlacementRecord> {
  const source = await tx.placements.activeFor(cluster.id);
  if (!source?.provisionedAt) throw conflict(`Cluster ${cluster.name} has no data to move yet.`);
  const { id: sourceId, name: from, state } = source.datastore;
  if (state === "lost") {
    const remedy = "Restore the cluster from a backup, which puts it on another.";
    throw conflict(`Datastore ${from} is lost, so nothing can be read from it. ${remedy}`);
  }
  const others = stores.filter(({ id }) => id !== sourceId);
  refuseWithoutTarget(cluster, others, to);
  return source;
}

function queueMove(call: Call, clusterId: string, destination: Destination): Promise<MoveView> {
  const { to, maxRevisionGap } = destination;
  return onCluster(call, clusterId, "move", async (tx, cluster) => {
    const source = await admitMove(tx, cluster, destination);
    const from = source.datastore.name;
    const target = { targetDatastoreId: to?.id, targetName: to?.name, maxRevisionGap };
    await tx.transfers.begin(cluster, { kind: "move", phase: "queued", ...leaving(source), ...target });
    const details = { from, to: to?.name ?? null };
    await tx.audit.record(call.actor, clusterAction(cluster, "cluster.move", details));
    const message = `An operator started a move off datastore ${from}. Writes pause while the data is copied.`;
    await tx.events.appendForCluster(cluster, "cluster.move_started", message, details);
  });
}

export async function moveCluster(call: Call, input: MoveOptions & { cluster: string }): Promise<MoveView> {
  const { id } = await findAnywhere(call, input.cluster);
  return queueMove(call, id, await destinationOf(call, input));
}

export async function cancelMove(call: Call, input: { cluster: string; giveUpWrites?: boolean }): Promise<MoveView> {
  const { id } = await findAnywhere(call, input.cluster);
  return onCluster(call, id, "administer", (tx, cluster) =>
    cancelTransfer(call, tx, cluster, "move", input.giveUpWrites),
  );
}

export async function getMove(call: Call, input: { cluster: string }): Promise<MoveView> {
  const cluster = await findAnywhere(call, input.cluster);
  requireAdmission(await call.store.clusters.lifeOf(cluster), "administer");
  if (cluster.transfer?.kind !== "move") throw notFound("move of cluster", input.cluster);
  return moveViewOf(cluster.transfer, cluster.name, cluster.organizationName);
}

export async function listMoves(call: Call, input: Partial<DatastoreRef>): Promise<Page<MoveView>> {
  const { datastoreId } = await findPlaceFilter(call, { datastore: input.datastore });
  const moves = await call.store.transfers.moves(datastoreId, listedMoves);
  const items = moves.map((move) => moveViewOf(move, move.cluster.name, move.cluster.organization.slug));
  return { items, nextCursor: null };
}

function moveOff({ transfer }: ClusterRecord, datastoreId: string): TransferRecord | undefined {
  const leaves =
    transfer?.kind === "move" && transfer.finishedAt === null && transfer.sourceDatastoreId === datastoreId;
  return leaves ? transfer : undefined;
}

/** A cordon with no move would only keep new clusters out. */
async function refuseFutileDrain({ store }: Call, from: CountedDatastore, destination: Destination): Promise<void> {
  let cause: string | undefined;
  for (const clusterId of await store.placements.clustersToDrain(from.id)) {
    const cluster = await store.clusters.find(clusterId);
    if (cluster === undefined) continue;
    if (moveOff(cluster, from.id)) return;
    try {
      requireAdmission(await store.clusters.lifeOf(cluster), "move");
      await admitMove(store, cluster, destination);
      return;
    } catch (error) {
      if (!isAirfieldError(error)) throw error;
      cause ??= error.issues[0]?.message ?? error.message;
    }
  }
  if (cause) throw conflict(`No cluster of ${from.name} can move, so it was left as it is. ${cause}`);
}

/** Cordons the store and queues a move for each of its clusters. Asking again queues those that are still there. */
export async function drainDatastore(call: Call, input: MoveOptions & DatastoreRef): Promise<DrainResult> {
  const { store } = call;
  const datastore = await findDatastore(call, input.datastore);
  const destination = await destinationOf(call, input);
  if (destination.to?.id === datastore.id) throw refuseField("to", "This is the datastore that is to be drained.");
  if (destination.to?.state === "lost" || destination.to?.state === "cordoned") {
    throw refuseField("to", `Datastore ${destination.to.name} is ${destination.to.state}.`, "conflict");
  }
  await refuseFutileDrain(call, datastore, destination);
  await cordonDatastore(call, { datastore: datastore.id });
  await store.audit.record(call.actor, datastoreAction(datastore, "drain", { to: destination.to?.name ?? null }));

  const drain: DrainResult = { moves: [], skipped: [] };
  for (const clusterId of await store.placements.clustersToDrain(datastore.id)) {
    const cluster = await store.clusters.find(clusterId);
    if (cluster === undefined) continue;
    const { name: clusterName, organizationName: org } = cluster;
    try {
      const queued = moveOff(cluster, datastore.id);
      drain.moves.push(queued ? moveViewOf(queued, clusterName, org) : await queueMove(call, clusterId, destination));
    } catch (error) {
      if (!isAirfieldError(error)) throw error;
      drain.skipped.push({ clusterId, clusterName, org, reason: error.message });
    }
  }
  return drain;
}
