import type { Store } from "@airfield/db";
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
export function masterKeyFollower(): (services: ReconcilerServices) => Promise<void> {
  let announcedFor: string | undefined;
  return async ({ store, keyring, workerName }) => {
    const keys = await store.masterKeys.list();
    const [current, next] = ["current", "next"].map((wanted) => keys.find(({ slot }) => slot === wanted));
    if (current) keyring.sealWith(current.sealingKey);
    let labels: string[] = [];
    try {
      labels = keyring.reload().labels;
    } finally {
      // Also with a damaged file, lest it be taken for dead, and after a rotation, which may have done so.
      const state = [current?.label, next?.label, ...labels].join();
      if (state !== announcedFor || (next && !labels.includes(next.label)))
        await store.workers.announce(workerName, labels);
      announcedFor = state;
    }
    const label = current?.label ?? (await adoptMasterKey(store, keyring));
    if (labels.includes(label)) return;
    throw new Error(`${keyring.path} lacks the current master key, ${label}. Give every worker the same file.`);
  };
}
