import type { InventoryEntry } from "@airfield/db";
import { objectTitle } from "@airfield/domain";

/** What a set's removal waits for: an object that lingers rather than one that waits behind it. */
export function awaitedRemoval(entries: readonly InventoryEntry[]): string | undefined {
  if (entries.some(({ leaving, state }) => !leaving && state !== "applied")) return undefined;
  const waiting = entries
    .filter(({ leaving, message }) => leaving && message !== "")
    .sort((left, right) => (left.key < right.key ? -1 : 1));
  const first =
    waiting.find(({ message }) => !message.startsWith("It is removed once")) ??
    waiting.find(({ message }) => message.endsWith(" is gone.")) ??
    waiting[0];
  return first && `${objectTitle(first)}: ${first.message}`;
}
