import { isDeepStrictEqual } from "node:util";
import type { EntryId, InventoryEntry } from "@airfield/db";
import { type Clock, isFailure } from "@airfield/domain";
import { storable } from "./failure.ts";

function idOf({ set, key }: EntryId): string {
  return `${set} ${key}`;
}

/** A cluster's inventory during one reconcile, and what of it differs from Postgres. */
export class Ledger {
  private readonly entries: Map<string, InventoryEntry>;
  private readonly changed = new Map<string, EntryId>();
  private readonly failed: InventoryEntry[] = [];
  private readonly clock: Clock;

  constructor(entries: readonly InventoryEntry[], clock: Clock) {
    this.clock = clock;
    this.entries = new Map(entries.map((entry) => [idOf(entry), entry]));
  }

  get dirty(): boolean {
    return this.changed.size > 0;
  }

  all(): InventoryEntry[] {
    return [...this.entries.values()];
  }

  find(id: EntryId): InventoryEntry | undefined {
    return this.entries.get(idOf(id));
  }

  put(entry: InventoryEntry): InventoryEntry {
    this.entries.set(idOf(entry), entry);
    this.changed.set(idOf(entry), entry);
    return entry;
  }

  /** Changes nothing, not even the time, when the entry already says so. */
  amend(given: InventoryEntry, change: Partial<InventoryEntry>): InventoryEntry {
    const entry = this.find(given) ?? given;
    const next = { ...entry, ...change, message: storable(change.message ?? entry.message) };
    if (isFailure(next.state) && !isFailure(entry.state)) this.failed.push(next);
    return isDeepStrictEqual(next, entry) ? entry : this.put({ ...next, changedAt: this.clock.now() });
  }

  drop(id: EntryId): void {
    this.entries.delete(idOf(id));
    this.changed.set(idOf(id), id);
  }

  /** `failed` has an entry once when it begins to fail, however often it is tried again. */
  takeChanges(): { saved: InventoryEntry[]; dropped: EntryId[]; failed: InventoryEntry[] } {
    const ids = [...this.changed.values()];
    this.changed.clear();
    return {
      saved: ids.flatMap((id) => this.find(id) ?? []),
      dropped: ids.filter((id) => !this.find(id)),
      failed: this.failed.splice(0),
    };
  }
}
