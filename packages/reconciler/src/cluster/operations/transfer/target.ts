import type { ClusterRecord, CountedDatastore, PlacementRecord, Repositories, TransferChange } from "@airfield/db";
import { closedBecause, conflict, placementLeftovers, systemActor, unfitForMove } from "@airfield/domain";
import { sealedDataKey } from "../../../changes/erase-cluster.ts";
import type { TransferContext } from "./context.ts";

function chooseStore({ transfer, cluster }: TransferContext, all: CountedDatastore[]): CountedDatastore {
  const { kind, sourceDatastoreId, targetDatastoreId } = transfer;
  if (targetDatastoreId !== null) {
    const asked = all.find(({ id }) => id === targetDatastoreId);
    const fault = asked ? unfitForMove(asked, cluster) : `Datastore ${transfer.targetName} was removed.`;
    if (asked === undefined || fault !== undefined) throw conflict(fault ?? "");
    return asked;
  }
  const others = all.filter((one) => one.id !== sourceDatastoreId && unfitForMove(one, cluster) === undefined);
  const [emptiest] = others.sort((a, b) => a.tenants - b.tenants);
  // A restore adds no tenant to its own store, so neither a limit of tenants nor a cordon rules that out.
  const own = all.find(
    (one) =>
      kind === "restore" &&
      one.id === sourceDatastoreId &&
      one.state !== "lost" &&
      closedBecause({ ...one, state: "active", maxTenants: null }) === undefined,
  );
  const chosen = own?.state === "active" ? own : (emptiest ?? own);
  if (chosen !== undefined) return chosen;
  throw conflict("No datastore in the cluster's region can take its data. An operator must add or mend one.");
}

/** The placement is committed before anything is made for it, so no crash can leave something that nobody owns. */
export async function reserveTarget(ctx: TransferContext, tx: Repositories): Promise<TransferChange> {
  await tx.datastores.lockAdmission();
  const { id, name } = chooseStore(ctx, await tx.datastores.list());
  await tx.datastores.lock(id);
  const targetPlacementId = await tx.placements.addInactive(ctx.cluster.id, id);
  return { targetPlacementId, targetDatastoreId: id, targetName: name };
}

/** Hands a placement to the reaper, which revokes its user and only then purges its prefix, unless it is retained. */
export async function retire(
  tx: Repositories,
  cluster: ClusterRecord,
  placement: PlacementRecord,
  reason: string,
  retained = false,
): Promise<void> {
  const owner = { clusterId: cluster.id, clusterName: cluster.name, organizationName: cluster.organizationName };
  const record = { ...owner, datastoreId: placement.datastore.id, reason, createdBy: systemActor.name };
  const kept = retained && ({ state: "retained", sealedKey: await sealedDataKey(tx, cluster.id) } as const);
  const leftovers = placementLeftovers(placement, "wait");
  await tx.orphans.add(
    leftovers.map(({ kind, name }) => ({ ...record, state: "open", kind, name, ...(kind === "prefix" && kept) })),
  );
  await tx.tombstones.addPlacements(cluster, [placement]);
  await tx.placements.remove(placement.id);
}
