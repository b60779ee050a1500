import { type MasterKeyRecord, masterKeyAction } from "@airfield/db";
import type { MasterKeysView } from "@airfield/domain";
import type { Call } from "../call.ts";
import { requireOperator } from "../identity/index.ts";

type Rotation = MasterKeysView["rotation"];

async function distribution({ store }: Call, { label }: MasterKeyRecord): Promise<Rotation> {
  const lacking = (await store.workers.lacking(label)).map(({ name }) => name);
  const who = lacking.length > 0 ? lacking.join(", ") : "every worker";
  return { stage: "distributing", message: `Waiting for ${who} to find key ${label} in the master key file.` };
}

export async function readMasterKeys(call: Call): Promise<MasterKeysView> {
  requireOperator(call);
  const known = await call.store.masterKeys.list();
  const counts = await call.store.sealedValues.countByLabel();
  const [next, current] = ["next", "current"].map((wanted) => known.find(({ slot }) => slot === wanted));
  const left = [...counts].reduce((sum, [label, count]) => sum + (label === current?.label ? 0 : count), 0);
  const resealing: Rotation =
    current?.resealedAt === null
      ? { stage: "resealing", message: `Sealing everything with key ${current.label}. Values left: ${left}.` }
      : null;
  const rotation = next ? await distribution(call, next) : resealing;
  const leftBehind =
    `Values that a former key still seals: ${left}. Keep that key in the file. ` +
    "Workers try them again every hour, and log those that do not open.";
  return {
    rotation,
    keys: known.map(({ label, slot, activatedAt }) => ({
      label,
      state: slot === "next" || slot === "current" ? slot : "former",
      values: counts.get(label) ?? 0,
      activatedAt: activatedAt?.toISOString() ?? null,
    })),
    warnings: current && rotation === null && left > 0 ? [leftBehind] : [],
  };
}

/** Starts a rotation, which workers carry out. While one is under way, it changes nothing. */
export async function rotateMasterKey(call: Call): Promise<MasterKeysView> {
  requireOperator(call);
  const { store, jobs } = call;
  const before = await store.masterKeys.inSlot("current");
  if (before?.resealedAt === null) return readMasterKeys(call);
  const key = await jobs.ask("nextMasterKey", null);
  await store.transaction(async (tx) => {
    await tx.masterKeys.lock();
    const [current, next] = [await tx.masterKeys.inSlot("current"), await tx.masterKeys.inSlot("next")];
    if (current?.resealedAt === null || [current?.label, next?.label].includes(key.label)) return;
    await tx.masterKeys.propose(key);
    await tx.audit.record(call.actor, masterKeyAction(key.label, "rotate"));
  });
  return readMasterKeys(call);
}
