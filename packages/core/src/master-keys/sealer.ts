import type { Store } from "@airfield/db";
import type { Logger, Sealer } from "@airfield/domain";
import { createSealer } from "@airfield/pki";

export interface FollowingSealer extends Sealer {
  close(): void;
}

const followMs = 1000;

/** Seals with the database's current master key, and with `firstKey` until that is known. */
export function followSealingKey(store: Store, firstKey: string, log: Logger): FollowingSealer {
  let sealer = createSealer(firstKey);
  let timer: NodeJS.Timeout | undefined;
  let closed = false;
  async function follow(): Promise<void> {
    try {
      const current = await store.masterKeys.inSlot("current");
      if (current) sealer = createSealer(current.sealingKey);
    } catch (error) {
      log.debug({ error }, "the current master key could not be read");
    }
    if (!closed) timer = setTimeout(follow, followMs).unref();
  }
  void follow();
  return {
    seal: (plaintext, context) => sealer.seal(plaintext, context),
    close() {
      closed = true;
      clearTimeout(timer);
    },
  };
}
