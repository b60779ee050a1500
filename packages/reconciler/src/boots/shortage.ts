import type { RegionRecord } from "@airfield/db";
import { mebibyte, poolRefillMib, type Runtime, smallestControlPlaneMib } from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";

/** Infinite where the runtime cannot tell. */
export async function freeMibOf(runtime: Runtime): Promise<number> {
  return Math.floor(((await runtime.room()).freeMemoryBytes ?? Number.POSITIVE_INFINITY) / mebibyte);
}

function degreeOf(freeMib = Number.POSITIVE_INFINITY): "full" | "tight" | "none" {
  if (freeMib < smallestControlPlaneMib) return "full";
  return freeMib < poolRefillMib ? "tight" : "none";
}

/** Lets the API refuse a create at once, and say why a pool is short. It writes only when the degree changes. */
export async function noteMemoryShortage({ store, runtimes }: ReconcilerServices, region: RegionRecord): Promise<void> {
  const freeMib = await freeMibOf(runtimes.of(region));
  const degree = degreeOf(freeMib);
  if (degree === degreeOf(await store.shortages.freeMib(region.id))) return;
  await (degree === "none" ? store.shortages.end(region.id) : store.shortages.note(region.id, freeMib));
}
