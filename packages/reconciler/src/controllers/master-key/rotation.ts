import { type MasterKeyRecord, masterKeyAction } from "@airfield/db";
import { systemActor } from "@airfield/domain";
import type { ReconcilerServices } from "../../ports.ts";
import { reseal } from "./reseal.ts";

/** Web and workers look for a new current key each second. Until then they seal with the former one. */
const handoverMs = 3000;

/** Nothing is sealed with a key until every worker can open it. */
async function distribute(services: ReconcilerServices, next: MasterKeyRecord, held: string[]): Promise<void> {
  const { store, jobs, workerName } = services;
  if (!held.includes(next.label)) return;
  if (!next.holders.includes(workerName)) await store.masterKeys.addHolder(next.label, workerName);
  const workers = await jobs.workerNames();
  await store.transaction(async (tx) => {
    await tx.masterKeys.lock();
    const now = await tx.masterKeys.inSlot("next");
    if (now?.label !== next.label || !workers.every((name) => now.holders.includes(name))) return;
    await tx.masterKeys.activate(next.label);
    await tx.audit.record(systemActor, masterKeyAction(next.label, "activate"));
  });
}

async function finish(services: ReconcilerServices, current: MasterKeyRecord, signal: AbortSignal): Promise<void> {
  const handedOver = Date.now() - (current.activatedAt?.getTime() ?? 0) > handoverMs;
  if ((await reseal(services, current, signal)) > 0 || !handedOver) return;
  await services.store.transaction(async (tx) => {
    if (await tx.masterKeys.markResealed(current.label)) {
      await tx.audit.record(systemActor, masterKeyAction(current.label, "reseal"));
    }
  });
}

/** Takes a rotation one stage further. `heldLabels` reads this worker's key file. */
export async function advanceKeyRotation(
  services: ReconcilerServices,
  heldLabels: () => string[],
  signal: AbortSignal,
): Promise<void> {
  for (const key of await services.store.masterKeys.list()) {
    if (key.slot === "next") return distribute(services, key, heldLabels());
    const unfinished = key.slot === "current" && key.resealedAt === null;
    if (unfinished && heldLabels().includes(key.label)) return finish(services, key, signal);
  }
}

/** A process that was paused through a rotation can still store one value under the former key. */
export async function resealStragglers(services: ReconcilerServices, signal: AbortSignal): Promise<void> {
  const keys = await services.store.masterKeys.list();
  const current = keys.find(({ slot }) => slot === "current");
  if (current?.resealedAt && keys.some(({ slot }) => slot === null)) await reseal(services, current, signal);
}
