import { EventEmitter, on } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

export interface Observer<Update> {
  onData(update: Update): void;
  onError(error: Error): void;
  onComplete(): void;
}

type Subscribe<Update> = (observer: Observer<Update>) => { unsubscribe(): void };

const reopenDelayMs = 500;

async function* readOnce<Update>(subscribe: Subscribe<Update>, signal?: AbortSignal): AsyncGenerator<Update> {
  // An error after the reader has left would otherwise be thrown at the whole process.
  const emitter = new EventEmitter().on("error", () => undefined);
  const updates = on(emitter, "update", { signal, close: ["end"] });
  const subscription = subscribe({
    onData: (update) => emitter.emit("update", update),
    onError: (error) => emitter.emit("error", error),
    onComplete: () => emitter.emit("end"),
  });
  try {
    for await (const [update] of updates) yield update;
  } finally {
    subscription.unsubscribe();
  }
}

/**
 * Reads a subscription with `for await`, and opens it again if the server ends it, as one does that shuts down.
 * Leaving the loop unsubscribes. A refusal throws, as does an aborted signal.
 * @example updatesOf((observer) => api.live.cluster.subscribe({ org, name }, observer))
 */
export async function* updatesOf<Update>(subscribe: Subscribe<Update>, signal?: AbortSignal): AsyncGenerator<Update> {
  for (;;) {
    yield* readOnce(subscribe, signal);
    await sleep(reopenDelayMs, undefined, { signal });
  }
}
