import type { Store } from "@airfield/db";
import { sameJson } from "@airfield/domain";
import type { KeyFile, ReconcilerServices } from "../../ports.ts";

/** Binds a new database to the file's newest key, and has the keyring seal with the database's current one. */
export async function adoptMasterKey(store: Store, keyring: KeyFile): Promise<string> {
  const current = await store.masterKeys.inSlot("current");
  if (current === undefined) {
    await store.masterKeys.adoptFirst(keyring.reload().newest);
    return adoptMasterKey(store, keyring);
  }
  keyring.sealWith(current.sealingKey);
  return current.label;
}

/** Seals with the current key, and tells Postgres which keys this worker has. It writes only for a rotation's sake. */
export async function followMasterKey({ store, keyring, workerName }: ReconcilerServices): Promise<void> {
  const [keys, workers] = await Promise.all([store.masterKeys.list(), store.workers.list()]);
  const [current, next] = ["current", "next"].map((wanted) => keys.find(({ slot }) => slot === wanted));
  if (current) keyring.sealWith(current.sealingKey);
  let labels: string[] = [];
  try {
    labels = keyring.reload().labels;
  } finally {
    // Also when the file is damaged: a worker that fell silent would be taken for dead.
    const announced = workers.find(({ name }) => name === workerName)?.masterKeys;
    if (!sameJson(announced, labels) || (next && !labels.includes(next.label)))
      await store.workers.announce(workerName, labels);
  }
  const label = current?.label ?? (await adoptMasterKey(store, keyring));
  if (labels.includes(label)) return;
  throw new Error(`${keyring.path} lacks the current master key, ${label}. Give every worker the same file.`);
}
