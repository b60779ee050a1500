import type { ReconcilerServices } from "../../ports.ts";

// Longer than a change can take between storing a file and referring to it.
const draftMs = 10 * 60_000;

export function removeUnusedFiles({ store, clock }: ReconcilerServices): Promise<void> {
  return store.bundleFiles.removeUnused({ madeBefore: new Date(clock.now().getTime() - draftMs) });
}
