import type { Repositories, Store } from "./store.ts";

class Rehearsed<Result> extends Error {
  readonly result: Result;

  constructor(result: Result) {
    super("A dry run is rolled back.");
    this.result = result;
  }
}

/** A dry run takes the real path and is rolled back, so it refuses exactly what the real call would. */
export async function transactionOrDryRun<Result>(
  store: Store,
  dryRun: boolean,
  work: (tx: Repositories) => Promise<Result>,
): Promise<Result> {
  try {
    return await store.transaction(async (tx) => {
      const result = await work(tx);
      if (dryRun) throw new Rehearsed(result);
      return result;
    });
  } catch (error) {
    if (error instanceof Rehearsed) return error.result as Result;
    throw error;
  }
}
