import { type Logger, withDeadline } from "@airfield/domain";

const graceMs = 2000;

/** Background work, one piece per name at a time, so that a store that hangs holds up nothing but itself. */
export class Lanes {
  private readonly log: Logger;
  private readonly running = new Map<string, Promise<void>>();
  private closed = false;

  constructor(log: Logger) {
    this.log = log;
  }

  /** Does nothing while the lane is busy: the next round comes soon enough. */
  run(name: string, work: () => Promise<void>): void {
    if (this.closed || this.running.has(name)) return;
    const failed = (error: unknown): void => this.log.warn({ error, work: name }, "background work failed");
    this.running.set(
      name,
      work()
        .catch(failed)
        .finally(() => this.running.delete(name)),
    );
  }

  async close(): Promise<void> {
    this.closed = true;
    await withDeadline(Promise.all(this.running.values()), graceMs, "Background work").catch((error: unknown) => {
      this.log.warn({ error }, "closing before all background work has ended");
    });
  }
}
