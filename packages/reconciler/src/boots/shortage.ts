import type { RegionRecord } from "@airfield/db";
import { controlPlaneMib, mebibyte, type Runtime } from "@airfield/domain";
import type { ReconcilerServices } from "../services.ts";

/** Infinite where the runtime cannot tell. */
export async function freeMibOf(runtime: Runtime): Promise<number> {
  return Math.floor(((await runtime.room()).freeMemoryBytes ?? Number.POSITIVE_INFINITY) / mebibyte);
}

/** Lets the API refuse a create at once. It writes only when a shortage begins or ends. */
export async function noteMemoryShortage({ store, runtimes }: ReconcilerServices, region: RegionRecord): Promise<void> {
  const freeMib = await freeMibOf(runtimes.of(region));
  const short = freeMib < controlPlaneMib({ replicas: 1 });
  const noted = (await store.shortages.freeMib(region.id)) !== undefined;
  if (short && !noted) await store.shortages.begin(region.id, freeMib);
  if (noted && !short) await store.shortages.end(region.id);
}
