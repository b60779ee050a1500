import type { Repositories } from "@airfield/db";
import type { Runtime } from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";

/** Changes a region's queue, and hands out the slots that are free afterwards. Returns who got one. */
export async function advanceQueue(
  tx: Repositories,
  { regionId, slots }: { regionId: string; slots: number },
  change?: () => Promise<void>,
): Promise<string[]> {
  await tx.boots.lock(regionId);
  await tx.boots.dropLapsed(regionId);
  await change?.();
  return tx.boots.grant(regionId, slots);
}

export async function bootSlotsOf({ settings }: ReconcilerServices, runtime: Runtime): Promise<number> {
  return settings.AIRFIELD_BOOT_SLOTS || (await runtime.room()).bootSlots;
}

/** Passes on the slots that nobody gave back: those of deleted clusters, and of starts that hang. */
export async function passOnBootSlots(services: ReconcilerServices, regionId: string): Promise<void> {
  const { store, jobs, runtimes } = services;
  const region = await store.regions.find(regionId);
  if (region === undefined) return;
  const slots = await bootSlotsOf(services, runtimes.of(region));
  await jobs.enqueue("provision", ...(await store.transaction((tx) => advanceQueue(tx, { regionId, slots }))));
}
