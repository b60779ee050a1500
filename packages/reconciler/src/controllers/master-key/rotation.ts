import { type MasterKeyRecord, masterKeyAction } from "@airfield/db";
import { systemActor } from "@airfield/domain";
import type { ReconcilerServices } from "../../ports.ts";
import { reseal } from "./reseal.ts";

/** Web and workers check for a new current key each second. Until then they seal with the former one. */
const handoverMs = 3000;

/** Counted in checks that reached Postgres and not in seconds, so that an outage of Postgres condemns no worker. */
const silentChecksOfTheDead = 30;

/** For how many checks each worker that lacks the next key has stood at the same heartbeat. */
type Silences = Map<string, { heartbeats: number; checks: number }>;

/** Nothing is sealed with a key until every live worker can open it. */
async function distribute(
  { store }: ReconcilerServices,
  { label }: MasterKeyRecord,
  silences: Silences,
): Promise<void> {
  const lacking = await store.workers.lacking(label);
  for (const { name, heartbeats } of lacking) {
    const before = silences.get(name);
    const checks = before?.heartbeats === heartbeats ? before.checks + 1 : 0;
    silences.set(name, { heartbeats, checks });
    if (checks >= silentChecksOfTheDead) await store.workers.remove(name, heartbeats);
  }
  if (lacking.length > 0) return;
  await store.transaction(async (tx) => {
    await tx.masterKeys.lock();
    if ((await tx.masterKeys.inSlot("next"))?.label !== label || (await tx.workers.lacking(label)).length > 0) return;
    await tx.masterKeys.activate(label);
    await tx.audit.record(systemActor, masterKeyAction(label, "activate"));
  });
}

async function finish(services: ReconcilerServices, current: MasterKeyRecord, signal: AbortSignal): Promise<void> {
  const handedOver = services.clock.now().getTime() - (current.activatedAt?.getTime() ?? 0) > handoverMs;
  if ((await reseal(services, current, signal)) > 0 || !handedOver) return;
  await services.store.transaction(async (tx) => {
    if (await tx.masterKeys.markResealed(current.label)) {
      await tx.audit.record(systemActor, masterKeyAction(current.label, "reseal"));
    }
  });
}

/** Takes a rotation one stage further at each check. */
export function keyRotation(): (services: ReconcilerServices, _: string, signal: AbortSignal) => Promise<void> {
  const silences: Silences = new Map();
  return async (services, _, signal) => {
    const key = (await services.store.masterKeys.list()).find(
      ({ slot, resealedAt }) => slot !== null && resealedAt === null,
    );
    if (key?.slot !== "next") silences.clear();
    if (key === undefined || !services.keyring.reload().labels.includes(key.label)) return;
    await (key.slot === "next" ? distribute(services, key, silences) : finish(services, key, signal));
  };
}

/** A process that was paused through a rotation can still store one value under the former key. */
export async function resealStragglers(services: ReconcilerServices, _: string, signal: AbortSignal): Promise<void> {
  const keys = await services.store.masterKeys.list();
  const current = keys.find(({ slot }) => slot === "current");
  if (current?.resealedAt && keys.some(({ slot }) => slot === null)) await reseal(services, current, signal);
}
