import { allEnded } from "./tasks.ts";

/** Does `work` for each item, a few at a time, and starts no more once one has thrown. */
export function inLanes<Item>(items: readonly Item[], work: (item: Item) => Promise<void>, lanes = 8): Promise<void> {
  // A loop that throws closes the generator, and so ends the other loops too.
  const queue = (function* () {
    yield* items;
  })();
  return allEnded(
    Array.from({ length: lanes }, async () => {
      for (const item of queue) await work(item);
    }),
  );
}
