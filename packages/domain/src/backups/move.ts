import type { ObservedStatus } from "../cluster.ts";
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

/** Why a move must not stop the cluster now: it would only start again on a version that may be held back for good. */
export function unfitToStop(cluster: {
  name: string;
  generation: number;
  spec: { version: string };
  status: ObservedStatus;
}): string | undefined {
  const { name, generation, spec, status } = cluster;
  const pending = status.version !== null && status.version !== spec.version && status.failedGeneration !== generation;
  const begun = status.upgrade !== null && status.upgrade.stage !== "fetching";
  if (!pending || begun || status.phase === "Sleeping" || status.phase === "Suspended") return undefined;
  return `Cluster ${name} waits for its upgrade to ${spec.version}. Move it once that is done or taken back.`;
}
