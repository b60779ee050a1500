import type { SimulatedClock } from "./clock.ts";
import type { SimulatedDatabase } from "./database.ts";
import type { MemoryQueues } from "./queues.ts";
import type { MemoryRuntime } from "./runtime.ts";
import type { SimulatedWorker } from "./workers.ts";

export interface Step {
  /** A queued job, something in a runtime, one round of the controllers' checks, or a short wait. */
  kind: "job" | "transition" | "checks" | "wait";
  description: string;
}

interface World {
  clock: SimulatedClock;
  database: SimulatedDatabase;
  queues: MemoryQueues;
  runtimes(): MemoryRuntime[];
  workers(): SimulatedWorker[];
}

/** What is due this soon counts as due now. It is also how long the clock goes on while nothing comes of it. */
const momentMs = 5000;
const mostRepeats = 300;

/** Decides what happens next. Nothing runs between its calls. */
export class Driver {
  busy = false;
  private readonly world: World;
  /** Something has changed that the controllers have not checked. */
  private unchecked = true;
  private waitedMs = 0;
  private lastWrites: string[] = [];
  private readonly repeats = new Map<string, number>();

  constructor(world: World) {
    this.world = world;
  }

  /** Undefined once nothing is left to do. With `together`, a runtime gets as far as it can in one step. */
  async step(together = false): Promise<Step | undefined> {
    if (this.busy) throw new Error("The simulation is running already. Await each settle, step and advance.");
    this.busy = true;
    try {
      const step =
        (await this.runJob()) ??
        (await this.runTransitions(together)) ??
        (await this.runChecks()) ??
        (await this.wait());
      if (step) this.refuseLoop(step);
      else this.reset();
      return step;
    } finally {
      this.busy = false;
    }
  }

  async settle(): Promise<void> {
    this.reset();
    while (await this.step(true));
  }

  async advance(ms: number): Promise<void> {
    await this.moveTo(this.world.clock.now().getTime() + ms);
    await this.settle();
  }

  async moveTo(time: number): Promise<void> {
    this.world.clock.moveTo(time);
    await this.world.database.syncTime();
    this.unchecked = true;
  }

  private reset(): void {
    this.unchecked = true;
    this.waitedMs = 0;
    this.repeats.clear();
  }

  private refuseLoop({ kind, description }: Step): void {
    const count = (this.repeats.get(description) ?? 0) + 1;
    this.repeats.set(description, count);
    if (count <= mostRepeats) return;
    this.reset();
    const written = this.lastWrites.join(", ") || "nothing";
    throw new Error(
      `The system does not settle: ${kind} "${description}" came ${count} times. Last written: ${written}.`,
    );
  }

  private async idle(): Promise<void> {
    await Promise.all(this.world.workers().map((worker) => worker.idle()));
  }

  private async runJob(): Promise<Step | undefined> {
    const { clock, database, queues, workers } = this.world;
    const job = queues.take();
    if (job === undefined) return undefined;
    // So that what happens later is also stamped later.
    clock.moveBy(1);
    await database.syncTime();
    const worker = workers().find(({ services }) => services.workerName === job.worker);
    await (worker?.unlessDead(job.run()) ?? job.run());
    job.release();
    await this.idle();
    return { kind: "job", description: `${job.queue} ${job.id}` };
  }

  private async runTransitions(together: boolean): Promise<Step | undefined> {
    const done: string[] = [];
    for (const runtime of this.world.runtimes()) {
      for (
        let next = runtime.transitions();
        next.length > 0 && (together || done.length === 0);
        next = runtime.transitions()
      ) {
        for (const transition of together ? next : next.slice(0, 1)) {
          await transition.run();
          done.push(transition.description);
        }
      }
    }
    if (done.length === 0) return undefined;
    this.unchecked = true;
    this.waitedMs = 0;
    // Lets the runtime's reports reach the queues.
    await new Promise(setImmediate);
    return { kind: "transition", description: done.join(", ") };
  }

  private async runChecks(): Promise<Step | undefined> {
    const { database, workers } = this.world;
    const writes = await database.takeWrites();
    if (writes.length === 0 && !this.unchecked) return undefined;
    if (writes.length > 0) this.lastWrites = writes;
    if (writes.includes("Event")) this.waitedMs = 0;
    this.unchecked = false;
    await database.syncTime();
    for (const worker of workers()) {
      worker.runner.checkDue({ pausesUpToMs: momentMs });
      await worker.idle();
    }
    return { kind: "checks", description: "the controllers check" };
  }

  private async wait(): Promise<Step | undefined> {
    const { clock, database } = this.world;
    const end = (await database.nextWaitEnd())?.getTime() ?? Number.POSITIVE_INFINITY;
    const ms = end - clock.now().getTime();
    if (this.waitedMs + ms > momentMs) return undefined;
    this.waitedMs += ms;
    await this.moveTo(end + 1);
    return { kind: "wait", description: `${ms} ms pass` };
  }
}
