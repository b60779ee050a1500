import type { InventoryEntry } from "@airfield/db";
import { objectTitle } from "@airfield/domain";
import { refOf } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { makerOf, metadataOf } from "../ownership.ts";
import type { ObjectSet } from "../sets.ts";
import { firstDependent } from "./dependents.ts";

/** Deletes an object that its set no longer has, if the set made it and nothing else is lost with it. */
export async function prune(
  ctx: ApplyContext,
  set: ObjectSet,
  entry: InventoryEntry,
): Promise<Partial<InventoryEntry> | "gone"> {
  const api = await ctx.clients.of(set);
  const ref = { ...entry, namespace: entry.namespace ?? "default" };
  const live = await api.read(ref);
  if (live === undefined || makerOf(live, entry) !== set.name) return "gone";
  if (ctx.setsWanting(refOf(live)).length > 0) return "gone";

  const dependent = await firstDependent(api, live);
  if (dependent !== undefined && ctx.ledger.all().some((other) => other.leaving && objectTitle(other) === dependent)) {
    ctx.failed = true;
    return { state: "blocked", message: `It is removed once ${dependent} is.` };
  }
  await ctx.beforeWrite(entry);
  if (dependent === undefined) await api.delete(ref, { uid: String(metadataOf(live).uid) });
  else
    ctx.record(
      "cluster.object_kept",
      `${objectTitle(entry)} of ${set.name} is left in place, since it still holds ${dependent}.`,
    );
  return "gone";
}
