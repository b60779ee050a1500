import type { ClusterRecord, PlacementRecord, Repositories } from "@airfield/db";
import { closedBecause, currentTemplateRevision, fitsWarmSpec, parseClusterSpec, servesRegion } from "@airfield/domain";
import type { PoolRecord } from "../../changes/index.ts";
import { wasReplaced } from "../../datastores/condition.ts";

type Homes = readonly (PlacementRecord & { tenants: number })[];

/** Tenants are counted only where there is a limit on them, since this is asked every second. */
export async function homesOf(store: Repositories, warmIds: string[]): Promise<Homes> {
  const placements = await store.placements.ofClusters(...warmIds);
  const limited = new Set(placements.flatMap(({ datastore }) => (datastore.maxTenants === null ? [] : [datastore.id])));
  const counts = new Map<string, number>();
  for (const id of limited) counts.set(id, await store.placements.countOn(id));
  return placements.map((placement) => ({ ...placement, tenants: counts.get(placement.datastore.id) ?? 0 }));
}

/** A store that does not answer is no reason: it could not let go of the warm control plane either. */
function datastoreIsUnfit(warm: ClusterRecord, homes: Homes): boolean {
  const placement = homes.find(({ clusterId, active }) => clusterId === warm.id && active);
  if (placement === undefined) return false;
  const { datastore, tenants } = placement;
  return (
    closedBecause({ ...datastore, tenants, health: { ...datastore.health, cause: null } }) !== undefined ||
    !servesRegion(datastore, warm.regionId) ||
    wasReplaced(placement, datastore.health.incarnation)
  );
}

function isOutdated({ templateRevision, spec }: ClusterRecord): boolean {
  const fresh = parseClusterSpec({ version: spec.version }).spec;
  return templateRevision !== currentTemplateRevision || !fitsWarmSpec(spec, fresh);
}

/** The warm control planes that no create could claim, and those beyond the pool's size. Ready ones are the last to go. */
export function surplusOf({ planes, size, holdup }: PoolRecord, homes: Homes): ClusterRecord[] {
  const live = planes.filter(({ deletionRequestedAt }) => deletionRequestedAt === null);
  if (size === 0 || holdup !== null) return live;
  const kept = live
    .filter((warm) => !isOutdated(warm) && !datastoreIsUnfit(warm, homes))
    .sort((a, b) => Number(b.status.phase === "Ready") - Number(a.status.phase === "Ready"))
    .slice(0, size);
  return live.filter((warm) => !kept.includes(warm));
}
