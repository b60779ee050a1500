import type { Clock } from "@airfield/domain";

interface Sleeper {
  until: number;
  wake(): void;
}

/** Stands still until it is moved. */
export class SimulatedClock implements Clock {
  private time: number;
  private readonly sleepers = new Set<Sleeper>();

  constructor(start: Date) {
    this.time = start.getTime();
  }

  now(): Date {
    return new Date(this.time);
  }

  /** A wait without a signal holds up running work, so the clock steps over it. One with a signal is a pause in the background. */
  async sleep(ms: number, signal?: AbortSignal): Promise<void> {
    if (signal === undefined) {
      const until = this.time + ms;
      await new Promise(setImmediate);
      return this.moveTo(until);
    }
    if (signal.aborted) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const wake = (): void => {
      this.sleepers.delete(sleeper);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const sleeper = { until: this.time + ms, wake };
    this.sleepers.add(sleeper);
    signal.addEventListener("abort", wake);
    return promise;
  }

  /** Runs nothing but the pauses that end on the way. It never goes back. */
  moveTo(time: number): void {
    this.time = Math.max(this.time, time);
    for (const { until, wake } of [...this.sleepers]) if (until <= this.time) wake();
  }

  moveBy(ms: number): void {
    this.moveTo(this.time + ms);
  }
}
