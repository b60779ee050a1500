import type { CountedDatastore, CountedRegion, Repositories } from "@airfield/db";
import {
  capabilitiesOf,
  explainRegionCause,
  notFound,
  type Page,
  type RegionChoice,
  type RegionView,
  regionClosedBecause,
  regionDelayedBecause,
  regionView,
  servesRegion,
  toView,
} from "@airfield/domain";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";
import { digestOf } from "../resource-version.ts";

export interface RegionRef {
  /** Its name or id. */
  region: string;
}

export interface LoadedRegion extends CountedRegion {
  datastores: CountedDatastore[];
  unschedulable: number;
  shortOfMemory: boolean;
}

export async function loadRegions(store: Repositories): Promise<LoadedRegion[]> {
  const datastores = (await store.datastores.list()).filter(({ state }) => state !== "lost");
  const regions: LoadedRegion[] = [];
  for (const region of await store.regions.list()) {
    regions.push({
      ...region,
      datastores: datastores.filter((datastore) => servesRegion(datastore, region.id)),
      unschedulable: capabilitiesOf(region).confinesProcesses ? await store.regions.countUnschedulable(region.id) : 0,
      // Warm control planes give way to a cluster.
      shortOfMemory: region.pooled === 0 && (await store.shortages.freeMibIfFull(region.id)) !== undefined,
    });
  }
  return regions;
}

export async function findRegion(
  call: Call,
  reference: string,
  store: Repositories = call.store,
): Promise<LoadedRegion> {
  requireOperator(call);
  const all = await loadRegions(store);
  const found = all.find(({ id }) => id === reference) ?? all.find(({ name }) => name === reference);
  if (found === undefined) throw notFound("region", reference);
  return found;
}

function choiceOf(region: LoadedRegion): RegionChoice {
  return {
    name: region.name,
    description: region.description,
    closedBecause: regionClosedBecause(region) ?? null,
    delayedBecause: regionDelayedBecause(region) ?? null,
  };
}

export function regionViewOf(region: LoadedRegion): RegionView {
  const { name, health } = region;
  return toView(regionView, {
    ...region,
    ...choiceOf(region),
    resourceVersion: digestOf(region.id, region.description, region.maxClusters, region.options),
    settings: region.options,
    healthy: health.cause === null,
    problem: health.cause && explainRegionCause(name, health.cause),
    datastores: region.datastores.map((datastore) => datastore.name),
  });
}

/** What anyone who is signed in may know. */
export async function listRegionChoices({ store }: Call): Promise<Page<RegionChoice>> {
  return { items: (await loadRegions(store)).filter(({ state }) => state !== "lost").map(choiceOf), nextCursor: null };
}

export async function listRegions(call: Call): Promise<Page<RegionView>> {
  requireOperator(call);
  return { items: (await loadRegions(call.store)).map(regionViewOf), nextCursor: null };
}

export async function getRegion(call: Call, { region }: RegionRef): Promise<RegionView> {
  return regionViewOf(await findRegion(call, region));
}

/** After a change to a region: its clusters and orphans are checked again at once. */
export async function announceRegion({ store, jobs }: Call, id: string): Promise<void> {
  await store.orphans.wake({ regionId: id });
  const { provision, teardown } = await store.regions.requeueClusters(id);
  void jobs.enqueue("regions", id);
  void jobs.enqueue("provision", ...provision);
  void jobs.enqueue("teardown", ...teardown);
}
