import type { InventoryEntry } from "@airfield/db";
import { type JsonObject, objectTitle } from "@airfield/domain";
import { inBatches, namedInMessage, objectsPerEvent } from "./event-batches.ts";

/** A few get an event each, whose message has room for the cause. */
export function failureEvents(failed: readonly InventoryEntry[]): { message: string; data: JsonObject }[] {
  return [...Map.groupBy(failed, ({ set }) => set)].flatMap(([set, entries]) =>
    inBatches(entries, entries.length > namedInMessage ? objectsPerEvent : 1).map((batch) => {
      const [first, ...others] = batch as [InventoryEntry, ...InventoryEntry[]];
      const more = others.length > 0 ? ` (and ${others.length} more)` : "";
      const objects = batch.map(({ apiVersion, kind, namespace, name, state }) => ({
        apiVersion,
        kind,
        namespace,
        name,
        state,
      }));
      const message = `${objectTitle(first)}${more} of ${set} could not be ${first.leaving ? "removed" : "applied"}: ${first.message}`;
      return { message, data: { set, objects } };
    }),
  );
}
