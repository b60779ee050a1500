import type { Logger } from "@airfield/domain";

/** Runs one task for each key at a time. A key that keeps failing is logged once, and again when it works. */
export class KeyedTasks {
  readonly running = new Map<string, Promise<void>>();
  private readonly waiting = new Map<string, () => Promise<unknown>>();
  private readonly failing = new Set<string>();
  private readonly log: Logger;
  private readonly level: "warn" | "error";
  private concurrency: number;

  constructor(log: Logger, level: "warn" | "error", concurrency = Number.POSITIVE_INFINITY) {
    this.log = log;
    this.level = level;
    this.concurrency = concurrency;
  }

  /** Does nothing while the key's task runs: the next check comes soon enough. */
  start(id: string, task: () => Promise<unknown>): void {
    if (this.running.has(id)) return;
    if (this.running.size >= this.concurrency) return void this.waiting.set(id, task);
    const ended = this.attempt(id, task).finally(() => {
      this.running.delete(id);
      const [next] = this.waiting;
      if (next && this.waiting.delete(next[0])) this.start(...next);
    });
    this.running.set(id, ended);
  }

  /** Starts no more. */
  close(): void {
    this.concurrency = 0;
    this.waiting.clear();
  }

  private async attempt(id: string, task: () => Promise<unknown>): Promise<void> {
    try {
      await task();
      if (this.failing.delete(id)) this.log.info({ id }, "background work succeeds again");
    } catch (error) {
      if (!this.failing.has(id)) this.log[this.level]({ error, id }, "background work failed, and is tried again");
      this.failing.add(id);
    }
  }
}
