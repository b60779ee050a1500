/** Runs up to `slots` pieces of work at once and one for each owner, with the owners taking turns. */
export function takingTurns(slots: number): <Result>(owner: string, work: () => Promise<Result>) => Promise<Result> {
  const running = new Set<string>();
  let waiting: { owner: string; start(): void }[] = [];

  function startNext(): void {
    const next = waiting.find(({ owner }) => !running.has(owner));
    if (next === undefined || running.size >= slots) return;
    waiting = waiting.filter((each) => each !== next);
    running.add(next.owner);
    next.start();
  }

  return async (owner, work) => {
    await new Promise<void>((start) => {
      waiting.push({ owner, start });
      startNext();
    });
    try {
      return await work();
    } finally {
      running.delete(owner);
      waiting.sort((left, right) => Number(left.owner === owner) - Number(right.owner === owner));
      startNext();
    }
  };
}
