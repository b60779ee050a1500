import type { RegionRecord } from "@airfield/db";
import {
  capabilitiesOf,
  errorMessage,
  notFound,
  type RegionCause,
  type RegionHealth,
  sameJson,
  uncheckedRegion,
} from "@airfield/domain";
import type { RegionProbe } from "@airfield/jobs";
import { atMostEvery } from "../../engine/controller.ts";
import type { ReconcilerServices } from "../../ports.ts";
import { recheckRuntimeTombstones } from "../datastores/tombstones.ts";

const vouchedChecks = 3;

/**
 * A region counts as well while any worker can use it. Otherwise one worker with a broken way there would flip the
 * health at every check, and each flip requeues all the region's clusters.
 */
async function faultOf(services: ReconcilerServices, region: RegionRecord): Promise<RegionCause | null> {
  const { runtimes, jobs, settings, workerName } = services;
  const vouch = (ms: number): Promise<boolean> | boolean =>
    !capabilitiesOf(region).reachedOverNetwork || jobs.claim(`region-${region.id}`, workerName, ms);
  try {
    await runtimes.of(region).list();
  } catch (error) {
    const nobodyVouches = await vouch(0);
    return nobodyVouches ? { code: "Unavailable", detail: errorMessage(error) } : null;
  }
  await vouch(vouchedChecks * settings.AIRFIELD_DATASTORE_CHECK_INTERVAL * 1000);
  return null;
}

/** A runtime knows from its own connections whether it is well, so the usual check costs the region no request. */
async function observe(services: ReconcilerServices, region: RegionRecord, thorough: boolean): Promise<RegionHealth> {
  const before = region.health;
  const unchanged = ((await faultOf(services, region)) === null) === (before.cause === null);
  // The permission check is dozens of POSTs in the cluster's audit log, so a region that is well is spared it.
  const troubled = before.cause !== null || before.warnings.length > 0;
  if (unchanged && !(thorough && troubled)) return before;

  // Credentials that cannot be used keep the runtime from opening too, which then gives the cause.
  const seen = await services.runtimes.driver.inspect(region).catch((): Partial<RegionHealth> => ({}));
  // Asked again, and last: one dropped connection should not mark every tenant as degraded.
  const lasting = await faultOf(services, region);
  const cause = lasting && (seen.cause ?? lasting);
  // The wording of one fault can differ at each check, and is not worth a write.
  if (cause?.code === before.cause?.code) return { ...before, ...seen, cause: before.cause };
  return { ...before, ...seen, cause, since: services.clock.now().toISOString() };
}

/** Stores the health if it changed, and requeues whatever that concerns. Returns the region as it is now. */
export async function checkRegion(
  services: ReconcilerServices,
  region: RegionRecord,
  thorough: boolean,
): Promise<RegionRecord> {
  const { store, jobs, log } = services;
  const before = region.health;
  const health = await observe(services, region, thorough);
  if (!sameJson(before, health) && !(await store.regions.saveHealth(region, health)))
    return (await store.regions.find(region.id)) ?? region;
  if (!sameJson(before.cause, health.cause)) {
    log.info({ region: region.name, cause: health.cause }, "a region changed");
    await store.orphans.wake({ regionId: region.id });
    const { provision, teardown } = await store.regions.requeueClusters(region.id);
    await Promise.all([jobs.enqueue("provision", ...provision), jobs.enqueue("teardown", ...teardown)]);
  }
  return { ...region, health };
}

/** Also closes the runtimes of regions that are gone. */
export async function regionsToCheck({ store, runtimes }: ReconcilerServices): Promise<RegionRecord[]> {
  const regions = await store.regions.all();
  runtimes.keepOnly(regions.map(({ id }) => id));
  return regions;
}

/** The queue brings only an id. */
export function regionCheck(
  thoroughEveryMs: number,
): (services: ReconcilerServices, item: RegionRecord | string) => Promise<void> {
  const isThorough = atMostEvery(thoroughEveryMs);
  return async (services, item) => {
    const seen = typeof item === "string" ? await services.store.regions.find(item) : item;
    if (seen === undefined) return;
    const thorough = isThorough(services.clock.now(), seen.id);
    const region = await checkRegion(services, seen, thorough);
    if (region.health.cause === null && (thorough || seen.health.cause !== null))
      await recheckRuntimeTombstones(services, region);
  };
}

/** The permission check, for credentials or settings that may not be stored yet. */
export async function probeRegion(
  { store, runtimes, clock }: ReconcilerServices,
  { id, name, access, candidateId, settings }: RegionProbe,
): Promise<RegionHealth> {
  const sealedKubeconfig =
    candidateId === null
      ? ((await store.regions.find(id))?.sealedKubeconfig ?? null)
      : await store.regions.candidateKubeconfig(candidateId);
  if (sealedKubeconfig === undefined) throw notFound("kubeconfig to check for region", name);
  const seen = await runtimes.driver.inspect({ id, name, access, sealedKubeconfig, options: settings });
  return { ...uncheckedRegion(clock.now()), ...seen };
}
