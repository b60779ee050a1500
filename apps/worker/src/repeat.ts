import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "@airfield/domain";

export interface Repeating {
  stop(): Promise<void>;
}

/** Runs `work` now and then again after each pause, never twice at once. A failure is logged once, not at each try. */
export function repeat(name: string, intervalMs: number, log: Logger, work: () => Promise<void>): Repeating {
  const stopping = new AbortController();
  async function loop(): Promise<void> {
    let failing = false;
    while (!stopping.signal.aborted) {
      try {
        await work();
        if (failing) log.info({ task: name }, "a repeating task works again");
        failing = false;
      } catch (error) {
        if (!failing) log.error({ error, task: name }, "a repeating task failed, and is tried again");
        failing = true;
      }
      // Rejects when stopped, which the loop's condition then sees.
      await sleep(intervalMs, undefined, { signal: stopping.signal }).catch(() => undefined);
    }
  }
  const ended = loop();
  return {
    stop: () => {
      stopping.abort();
      return ended;
    },
  };
}
