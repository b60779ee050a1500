import type { InventoryEntry } from "@airfield/db";
import type { ApplyContext } from "../context.ts";
import { outlineOf } from "../digests.ts";
import type { ObjectSet, Wanted } from "../sets.ts";
import type { Task } from "../tasks.ts";

export interface ApplyTask extends Task {
  wanted: Wanted;
  /** The keyed digest of the wanted object. */
  content: string;
}

const pending = { state: "pending", message: "", tried: false, replaceable: false } as const;

function enter(ctx: ApplyContext, wanted: Wanted, content: string): InventoryEntry {
  const { set, key, ref } = wanted;
  // With the revision, so that no result from before a change counts as its outcome.
  const digest = ctx.digest([set.bundle?.revision, content]);
  const known = ctx.ledger.find({ set: set.name, key });
  if (known !== undefined) {
    const same = known.digest === digest && !known.leaving;
    return same ? known : ctx.ledger.amend(known, { ...pending, digest, apiVersion: ref.apiVersion, leaving: false });
  }
  const identity = { ...ref, namespace: ref.namespace ?? null, set: set.name, key, bundleId: set.bundle?.id ?? null };
  const unmade = {
    leaving: false,
    uid: null,
    written: null,
    fingerprint: null,
    stamp: null,
    changedAt: ctx.services.clock.now(),
  };
  return ctx.ledger.put({ ...identity, ...pending, ...unmade, digest });
}

export function enterObject(ctx: ApplyContext, wanted: Wanted): ApplyTask {
  const content = ctx.digest(outlineOf(wanted.object));
  return { set: wanted.set, wanted, content, entry: enter(ctx, wanted, content) };
}

/** Lists the set's objects in the ledger. */
export function enterWanted(ctx: ApplyContext, set: ObjectSet): ApplyTask[] {
  return set.objects.map((wanted) => enterObject(ctx, wanted));
}
