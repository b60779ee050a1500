// The events for objects that were deleted or kept. Each is stored in one transaction with the inventory's change.
import type { InventoryEntry } from "@airfield/db";
import { inLanes, isRecord, type JsonObject, listed, objectTitle } from "@airfield/domain";
import { KubernetesError, refOf } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { inBatches, namedInMessage, objectsPerEvent } from "../event-batches.ts";
import { metadataOf } from "../ownership.ts";
import type { ObjectSet } from "../sets.ts";
import { Locator, type Sighting } from "./locator.ts";

export interface Kept {
  entry: InventoryEntry;
  reason: string;
}

function described({ apiVersion, kind, namespace, name }: InventoryEntry, uid: string | null | undefined): JsonObject {
  return { apiVersion, kind, namespace, name, uid: uid ?? null };
}

export function recordDeleted(ctx: ApplyContext, set: ObjectSet, entries: readonly InventoryEntry[]): void {
  for (const batch of inBatches(entries, objectsPerEvent)) {
    const message = `Deleted ${listed(batch.map(objectTitle), namedInMessage)} of ${set.name}.`;
    const objects = batch.map((entry) => described(entry, entry.deletedUid));
    ctx.record("cluster.objects_deleted", message, { set: set.name, objects });
  }
}

/** A few get an event each, whose message has room for the reason. */
export function recordKept(ctx: ApplyContext, set: ObjectSet, kept: readonly Kept[]): void {
  for (const batch of inBatches(kept, kept.length > namedInMessage ? objectsPerEvent : 1)) {
    const titles = batch.map(({ entry }) => objectTitle(entry));
    const outcome = batch.length === 1 ? `is left in place, since ${batch[0]?.reason}` : "are left in place";
    const objects = batch.map(({ entry, reason }) => ({ ...described(entry, entry.uid), reason }));
    const message = `${listed(titles, namedInMessage)} of ${set.name} ${outcome}.`;
    ctx.record("cluster.object_kept", message, { set: set.name, objects });
  }
}

/** Whether a deletion that Airfield was about to send has arrived. */
export function wasDeleted({ deletedUid }: InventoryEntry, live: Sighting): boolean {
  if (!deletedUid) return false;
  return !isRecord(live) || metadataOf(live).uid !== deletedUid || Boolean(metadataOf(live).deletionTimestamp);
}

/** A set that another took an object from still has its UID, and must neither delete nor announce it as well. */
export function answerAloneFor(ctx: ApplyContext, set: ObjectSet, uids: ReadonlySet<unknown>): void {
  for (const entry of ctx.ledger.all()) {
    if (entry.set !== set.name && uids.has(entry.uid)) ctx.ledger.amend(entry, { uid: null, deletedUid: null });
  }
}

function announce(ctx: ApplyContext, set: ObjectSet, entry: InventoryEntry, deleted: boolean): void {
  const current = ctx.ledger.find(entry) ?? entry;
  if (deleted) recordDeleted(ctx, set, [current]);
  ctx.ledger.amend(current, { deletedUid: null });
}

/** Deletes an object that stays in the inventory, such as one to be made anew. It may linger for its finalizers. */
export async function deleteRecorded(
  ctx: ApplyContext,
  set: ObjectSet,
  entry: InventoryEntry,
  live: JsonObject,
): Promise<void> {
  const uid = String(metadataOf(live).uid);
  await ctx.beforeWrite(entry);
  ctx.ledger.amend(ctx.ledger.find(entry) ?? entry, { deletedUid: uid });
  answerAloneFor(ctx, set, new Set([uid]));
  await ctx.saveAndCheck();
  announce(ctx, set, entry, await (await ctx.clients.of(set)).delete(refOf(live), { uid }));
}

/** Makes up for the events that a crash or a newer revision cut off, of objects that are not leaving. */
export async function announceDeletions(ctx: ApplyContext, set: ObjectSet): Promise<void> {
  const open = ctx.ledger.all().filter((entry) => entry.set === set.name && entry.deletedUid && !entry.leaving);
  if (open.length === 0) return;
  const locator = new Locator(await ctx.clients.of(set));
  const deleted: InventoryEntry[] = [];
  const known: InventoryEntry[] = [];
  await inLanes(open, async (entry) => {
    try {
      if (wasDeleted(entry, await locator.find(entry))) deleted.push(entry);
      known.push(entry);
    } catch (error) {
      // Applying the object meets the same fault, and reports it.
      if (!(error instanceof KubernetesError)) throw error;
    }
  });
  recordDeleted(ctx, set, deleted);
  for (const entry of known) ctx.ledger.amend(entry, { deletedUid: null });
}
