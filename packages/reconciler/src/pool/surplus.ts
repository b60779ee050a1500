import { currentTemplateRevision } from "@airfield/controlplane";
import type { ClusterRecord, CountedDatastore, PlacementRecord, PoolRecord } from "@airfield/db";
import { closedBecause, fitsPlane, parseClusterSpec, servesRegion } from "@airfield/domain";
import { wasReplaced } from "../datastores/condition.ts";

export interface Homes {
  placements: readonly PlacementRecord[];
  datastores: readonly CountedDatastore[];
}

/** A store that does not answer is no reason: it could not let go of the plane either. */
function datastoreIsUnfit(plane: ClusterRecord, { placements, datastores }: Homes): boolean {
  const placement = placements.find(({ clusterId, active }) => clusterId === plane.id && active);
  const datastore = datastores.find(({ id }) => id === placement?.datastore.id);
  if (placement === undefined || datastore === undefined) return false;
  return (
    closedBecause({ ...datastore, health: { ...datastore.health, cause: null } }) !== undefined ||
    !servesRegion(datastore, plane.regionId) ||
    wasReplaced(placement, datastore.health.incarnation)
  );
}

function isOutdated({ templateRevision, spec }: ClusterRecord): boolean {
  const fresh = parseClusterSpec({ version: spec.version }).spec;
  return templateRevision !== currentTemplateRevision || !fitsPlane(spec, fresh);
}

/** The planes that no create could claim, and those beyond the pool's size. Ready ones are the last to go. */
export function surplusOf({ planes, size, holdup }: PoolRecord, homes: Homes): ClusterRecord[] {
  const live = planes.filter(({ deletionRequestedAt }) => deletionRequestedAt === null);
  if (size === 0 || holdup !== null) return live;
  const kept = live
    .filter((plane) => !isOutdated(plane) && !datastoreIsUnfit(plane, homes))
    .sort((a, b) => Number(b.status.phase === "Ready") - Number(a.status.phase === "Ready"))
    .slice(0, size);
  return live.filter((plane) => !kept.includes(plane));
}
