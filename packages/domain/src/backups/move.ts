import { closedBecause, type DatastoreLoad } from "../datastores/datastore.ts";
import { servesRegion } from "../regions/index.ts";

/** Why a store cannot take a cluster's data, or undefined when it can. */
export function unfitForMove(
  datastore: DatastoreLoad & { regionId: string | null },
  cluster: { regionId: string },
): string | undefined {
  if (servesRegion(datastore, cluster.regionId)) return closedBecause(datastore);
  return `Datastore ${datastore.name} serves another region than the cluster's.`;
}
