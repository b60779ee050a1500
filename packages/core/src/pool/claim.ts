import type { ClusterRecord, NewCluster, Repositories } from "@airfield/db";
import { closedBecause, fitsWarmSpec, minorOf, parseClusterSpec, sameJson } from "@airfield/domain";
import { statusOnClaim } from "@airfield/reconciler/status";

async function suits(tx: Repositories, warm: ClusterRecord, wanted: NewCluster): Promise<boolean> {
  if (!fitsWarmSpec(warm.spec, wanted.spec)) return false;
  const placement = await tx.placements.activeFor(warm.id);
  // Under the store's lock, as when a cluster is placed, so that its limit of tenants is exact.
  const datastore = placement && (await tx.datastores.lock(placement.datastore.id));
  if (datastore === undefined || closedBecause(datastore) !== undefined) return false;
  return wanted.preferredDatastore === null || wanted.preferredDatastore === datastore.name;
}

/**
 * Makes a warm control plane the wanted cluster and returns its id, or undefined when none fits. It is part of the
 * create's transaction, so each is either untouched or wholly its owner's. The caller holds the organisation's lock.
 */
export async function claimWarmControlPlane(tx: Repositories, wanted: NewCluster): Promise<string | undefined> {
  const { regionId, templateRevision, spec } = wanted;
  // Asked before any of them is locked, which would hide it from a create that it fits.
  if (!fitsWarmSpec(parseClusterSpec({ version: spec.version }).spec, spec)) return undefined;
  const passedOver: string[] = [];
  for (;;) {
    const id = await tx.warm.lockReady({ regionId, templateRevision, version: spec.version }, passedOver);
    if (id === undefined || (await tx.clusters.findByName(wanted.organizationId, wanted.name))) return undefined;
    const warm = await tx.clusters.get(id);
    if (await suits(tx, warm, wanted)) {
      // A reconcile that began before the claim would write the status of a control plane without an owner.
      await tx.leases.seize(id, "claim", 0);
      await tx.warm.handOver(id, wanted, statusOnClaim(warm, sameJson(warm.spec.endpoint, spec.endpoint)));
      await tx.pools.recordClaim(id, { regionId, minor: minorOf(spec.version) });
      return id;
    }
    passedOver.push(id);
  }
}
