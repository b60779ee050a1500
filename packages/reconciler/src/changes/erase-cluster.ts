import type { ClusterRecord, Repositories } from "@airfield/db";
import type { Leftover } from "@airfield/domain";
import { closeBackups } from "./final-backup.ts";

export interface Ending {
  leftovers: readonly Leftover[];
  /** Why anything is left, and who decided it. */
  reason: string;
  decidedBy: string;
  /** Added to the last event. */
  note?: string;
}

/** What decrypts the Secrets in data that is retained. */
export async function sealedDataKey(tx: Repositories, clusterId: string): Promise<string | undefined> {
  const credentials = await tx.credentials.ofCluster(clusterId);
  return credentials.find(({ name, slot }) => name === "encryption-key" && slot === "current")?.sealedKey;
}

/**
 * The last transaction of every deletion, forced or not: what is left goes on record as the row and its keys go.
 * The caller holds the organisation's lock and then the cluster's. Returns the ids of the orphan records.
 */
export async function eraseCluster(tx: Repositories, cluster: ClusterRecord, ending: Ending): Promise<string[]> {
  const { leftovers, reason, decidedBy, note } = ending;
  const key = leftovers.some(({ retained }) => retained) ? await sealedDataKey(tx, cluster.id) : undefined;
  const orphanIds = await tx.orphans.add(
    leftovers.map(({ kind, name, datastore, retained }) => ({
      kind,
      name,
      state: retained ? "retained" : "open",
      datastoreId: datastore?.id ?? null,
      regionId: datastore === null ? cluster.regionId : null,
      clusterId: cluster.id,
      clusterName: cluster.name,
      organizationName: cluster.organizationName,
      port: kind === "route" ? cluster.port : null,
      sealedKey: retained ? key : null,
      reason: retained ? "The deletion policy retains the data." : reason,
      createdBy: decidedBy,
    })),
  );
  await tx.tombstones.add(cluster, await tx.placements.ofClusters(cluster.id));
  await tx.placements.removeOf(cluster.id);
  const backupId = await closeBackups(tx, cluster);
  await tx.clusters.remove(cluster.id);

  const orphaned = leftovers.some(({ retained }) => !retained);
  const retained = leftovers.some((left) => left.retained);
  if (orphaned) {
    const left = leftovers.map(({ kind, name, datastore }) => ({ kind, name, datastore: datastore?.name ?? null }));
    await tx.events.appendForCluster(cluster, "cluster.orphaned", `Orphaned by ${decidedBy}: ${reason}`, {
      reason,
      left,
    });
  }
  const sentences = [
    "Deleted.",
    orphaned && "What could not be reached is on record, and is removed once it can be.",
    retained && "Its data is retained.",
    backupId && `Backup ${backupId} can bring it back as a new cluster.`,
    note,
  ];
  const message = sentences.filter(Boolean).join(" ");
  await tx.events.appendForCluster(cluster, "cluster.deleted", message, { orphaned, retained, backupId });
  await tx.organizations.removeIfEmptied(cluster.organizationId);
  return orphanIds;
}
