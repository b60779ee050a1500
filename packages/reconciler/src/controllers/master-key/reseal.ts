import { type PublicMasterKey, sealedColumns } from "@airfield/db";
import { createSealer, UnsealError } from "@airfield/pki";
import type { ReconcilerServices } from "../../ports.ts";

/**
 * Seals with `key` whatever another key seals, one value at a time, so it can be cut short and can run on several
 * workers. Says how many values it changed. One that does not open is left as it is.
 */
export async function reseal(services: ReconcilerServices, key: PublicMasterKey, signal: AbortSignal): Promise<number> {
  const { store, keyring, log } = services;
  const sealer = createSealer(key.sealingKey);
  let changed = 0;
  for (const place of sealedColumns) {
    for (const keys of await store.sealedValues.stale(place, key.label)) {
      const context = place.context(...keys);
      for (const value of await store.sealedValues.read(place, keys, key.label)) {
        signal.throwIfAborted();
        try {
          await store.sealedValues.replace(place, value, sealer.seal(keyring.unseal(value.sealed, context), context));
          changed += 1;
          await services.afterEffect?.("reseal a value", "");
        } catch (error) {
          if (!(error instanceof UnsealError)) throw error;
          log.error({ error, table: place.table }, "a value does not open, so it keeps its former master key");
        }
      }
    }
  }
  return changed;
}
