import type { Store } from "@airfield/db";
import type { Logger, Sealer } from "@airfield/domain";
import { createSealer } from "@airfield/pki";

export interface FollowingSealer extends Sealer {
  close(): void;
}

const followMs = 1000;

/** Seals with the database's current master key, and with `firstKey` until that is known. */
export function followSealingKey(
  { masterKeys, clock }: Pick<Store, "masterKeys" | "clock">,
  firstKey: string,
  log: Logger,
): FollowingSealer {
  let sealer = createSealer(firstKey);
  const closed = new AbortController();
  void (async () => {
    while (!closed.signal.aborted) {
      try {
        const current = await masterKeys.inSlot("current");
        if (current) sealer = createSealer(current.sealingKey);
      } catch (error) {
        log.debug({ error }, "the current master key could not be read");
      }
      await clock.sleep(followMs, closed.signal);
    }
  })();
  return { seal: (plaintext, context) => sealer.seal(plaintext, context), close: () => closed.abort() };
}
