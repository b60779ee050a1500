/** Does `work` for each item, a few at a time. Once one has thrown it starts no more, and waits for those under way. */
export async function inLanes<Item>(
  items: readonly Item[],
  work: (item: Item) => Promise<void>,
  lanes = 8,
): Promise<void> {
  // A loop that throws closes the generator, and so ends the other loops too.
  const queue = (function* () {
    yield* items;
  })();
  const running = Array.from({ length: lanes }, async () => {
    for (const item of queue) await work(item);
  });
  await Promise.allSettled(running);
  await Promise.all(running);
}

export type InTurn = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Lets `atOnce` pieces of work run, and the others in the order in which they came. */
export function turns(atOnce: number): InTurn {
  const waiting: (() => void)[] = [];
  let free = atOnce;
  return async (work) => {
    if (free > 0) free -= 1;
    else await new Promise<void>((start) => waiting.push(start));
    return work().finally(() => {
      const next = waiting.shift();
      if (next) next();
      else free += 1;
    });
  };
}
