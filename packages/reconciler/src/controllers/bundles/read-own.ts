import type { InventoryEntry } from "@airfield/db";
import type { JsonObject } from "@airfield/domain";
import type { ApplyContext } from "./context.ts";
import { makerOf } from "./ownership.ts";
import type { ObjectSet } from "./sets.ts";

/** Undefined when the object is not there, or is not the one that the set made. */
export async function readOwn(
  ctx: ApplyContext,
  set: ObjectSet,
  entry: InventoryEntry,
): Promise<JsonObject | undefined> {
  const live = await (await ctx.clients.of(set)).read({ ...entry, namespace: entry.namespace ?? "default" });
  return live !== undefined && makerOf(live, entry) === set.name ? live : undefined;
}
