import type { RegionRecord } from "@airfield/db";
import {
  currentTemplateRevision,
  isPooled,
  newId,
  parseClusterSpec,
  poolOrganizationId,
  poolRefillMib,
} from "@airfield/domain";
import { freeMibOf } from "../../boots/shortage.ts";
import { type PoolRecord, stockOf, surveyPools, wantsAnother } from "../../changes/index.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { homesOf, surplusOf } from "./surplus.ts";

/** A cluster that was just claimed is in its owner's first calls, and is getting its add-ons. */
const refillPauseSeconds = 3;

async function retire({ store, jobs }: ReconcilerServices, id: string): Promise<void> {
  await store.transaction(async (tx) => {
    const warm = await tx.clusters.lock(id);
    // It may have been claimed since it was read.
    if (warm === undefined || !isPooled(warm) || warm.deletionRequestedAt !== null) return;
    await tx.clusters.markDeleting([id]);
  });
  await jobs.enqueue("teardown", id);
}

/** The pool of the region to add a warm control plane to: one at a time, and the emptiest first. */
function nextToFill(pools: PoolRecord[], region: RegionRecord): PoolRecord | undefined {
  const own = pools.filter((pool) => pool.region.id === region.id);
  return own.filter(wantsAnother).sort((a, b) => stockOf(a) - stockOf(b))[0];
}

async function isCalm({ store, runtimes }: ReconcilerServices, region: RegionRecord): Promise<boolean> {
  if ((await store.boots.busyRegions()).includes(region.id)) return false;
  if ((await store.pools.claimsWithin(refillPauseSeconds)).some(({ regionId }) => regionId === region.id)) return false;
  return (await freeMibOf(runtimes.of(region))) >= poolRefillMib;
}

async function refill(services: ReconcilerServices, region: RegionRecord): Promise<void> {
  const { store, jobs, settings } = services;
  if (!(await isCalm(services, region))) return;
  const id = await store.transaction(async (tx) => {
    // Keeps the region from being removed under the new warm control plane.
    await tx.regions.lockAll();
    await tx.pools.lock();
    const pool = nextToFill(await surveyPools(tx, settings.AIRFIELD_WARM_POOL), region);
    if (pool === undefined) return undefined;
    await tx.warm.ensureHolder();
    return tx.clusters.insert({
      organizationId: poolOrganizationId,
      regionId: region.id,
      name: newId("w"),
      labels: {},
      // It has no data worth retaining, whatever the platform's policy.
      spec: parseClusterSpec({ version: pool.version, deletion: { policy: "wait" } }).spec,
      templateRevision: currentTemplateRevision,
      preferredDatastore: null,
    });
  });
  if (id !== undefined) await jobs.enqueue("provision", id);
}

/** Brings every pool a step closer to its size. Any number of workers may do so at once. */
export async function keepPools(services: ReconcilerServices): Promise<void> {
  const { store, settings, log } = services;
  const pools = await surveyPools(store, settings.AIRFIELD_WARM_POOL);
  if (pools.length === 0) return;
  const ids = pools.flatMap(({ planes }) => planes.map(({ id }) => id));
  const homes = await homesOf(store, ids);
  for (const { id } of pools.flatMap((pool) => surplusOf(pool, homes))) await retire(services, id);

  const short = pools.filter((pool) => nextToFill(pools, pool.region) === pool);
  const refills = short.map(({ region }) =>
    refill(services, region).catch((error: unknown) => log.debug({ error, region: region.name }, "no refill yet")),
  );
  await Promise.all(refills);
}
