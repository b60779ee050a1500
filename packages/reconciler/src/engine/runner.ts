import { setMaxListeners } from "node:events";
import { withDeadline } from "@airfield/domain";
import type { ReconcilerServices } from "../ports.ts";
import { type Controller, type Item, idOf, type Scheduled, type Watch, type Watcher } from "./controller.ts";
import { KeyedTasks } from "./keyed-tasks.ts";

interface Check {
  name: string;
  everyMs: number;
  dueAt: number;
  /** The pause after `work` has failed or has given false, where that is shorter. */
  retryMs?: number;
  work(): Promise<unknown>;
}

const enqueueRetryMs = 1000;
const targetsEveryMs = 2000;
/** Another worker takes a target over this long after its holder last renewed. */
const leaderLeaseMs = 4 * targetsEveryMs;
const stopGraceMs = 2000;

/** Runs all background work. It consumes the queues from the start, and checks only after `start` or `checkDue`. */
export class Runner {
  private readonly services: ReconcilerServices;
  private readonly stopping = new AbortController();
  private readonly checks: Check[] = [];
  private readonly checking: KeyedTasks;
  private readonly tasks: KeyedTasks[] = [];
  private readonly jobs = new Set<Promise<unknown>>();
  private readonly releases: (() => Promise<unknown>)[] = [];

  constructor(services: ReconcilerServices, controllers: readonly Controller[]) {
    this.services = services;
    setMaxListeners(0, this.stopping.signal);
    this.checking = new KeyedTasks(services.log, "error");
    this.tasks.push(this.checking);
    for (const controller of controllers) {
      if ("watch" in controller) this.addWatcher(controller);
      else this.addScheduled(controller);
    }
  }

  /** Checks now, and then again after each controller's pause. */
  start(): void {
    const { clock } = this.services;
    const { signal } = this.stopping;
    const repeat = async (check: Check): Promise<void> => {
      while (!signal.aborted) await clock.sleep(await this.run(check), signal);
    };
    for (const check of this.checks) void repeat(check);
  }

  /** Drives it by hand instead: starts the checks whose pause is over, and all with a pause of at most `pausesUpToMs`. */
  checkDue({ pausesUpToMs = 0 } = {}): void {
    const now = this.services.clock.now().getTime();
    for (const check of this.checks) if (check.everyMs <= pausesUpToMs || check.dueAt <= now) void this.run(check);
  }

  /** Resolves once no check, item or job is running. What a watcher keeps open between its checks does not count. */
  async idle(): Promise<void> {
    while (this.running().length + this.jobs.size > 0) await Promise.allSettled([...this.running(), ...this.jobs]);
  }

  /** Jobs are left to the queues, which give them their own time to end. */
  async stop(): Promise<void> {
    this.stopping.abort();
    for (const tasks of this.tasks) tasks.close();
    await withDeadline(Promise.all(this.running()), stopGraceMs, "Background work").catch((error: unknown) => {
      this.services.log.warn({ error }, "closing before all background work has ended");
    });
    await Promise.all(this.releases.map((release) => release()));
  }

  private running(): Promise<void>[] {
    return this.tasks.flatMap(({ running }) => [...running.values()]);
  }

  private tasksOf(controller: string, concurrency?: number): KeyedTasks {
    const tasks = new KeyedTasks(this.services.log.child({ controller }), "warn", concurrency);
    this.tasks.push(tasks);
    return tasks;
  }

  /** Gives the pause until the next time. */
  private async run(check: Check): Promise<number> {
    let pauseMs = Math.min(check.everyMs, check.retryMs ?? check.everyMs);
    this.checking.start(check.name, async () => {
      const startedAt = this.services.clock.now().getTime();
      check.dueAt = startedAt + pauseMs;
      if ((await check.work()) !== false) pauseMs = check.everyMs;
      check.dueAt = startedAt + pauseMs;
    });
    await this.checking.running.get(check.name);
    return pauseMs;
  }

  private addScheduled({ name, everyMs, due, run, concurrency, queue, inEveryWorker }: Scheduled): void {
    const { services } = this;
    const { jobs, clock, workerName, settings } = services;
    const tasks = this.tasksOf(name, concurrency);
    const runItem = async (item: Item): Promise<unknown> => run?.(services, item, this.stopping.signal);
    const startItem = (item: Item): void => tasks.start(idOf(item), () => runItem(item));
    const unlimited = run !== undefined && concurrency === undefined;
    if (queue && run) {
      jobs.consume(queue, workerName, concurrency ?? settings.AIRFIELD_WORKER_CONCURRENCY, async (id) => {
        if (unlimited) return startItem(id);
        const job = runItem(id);
        this.jobs.add(job);
        await job.finally(() => this.jobs.delete(job));
      });
    }
    async function work(): Promise<unknown> {
      if (due === undefined) return void (await runItem(name));
      if (queue === undefined || inEveryWorker) return (await due(services, clock.now())).forEach(startItem);
      const items = await due(services, clock.now());
      if (await jobs.enqueue(queue, ...items.map(idOf))) return true;
      // Without a limit to keep, a worker can do without the queue while Valkey is down.
      return unlimited && items.forEach(startItem);
    }
    if (everyMs) this.checks.push({ name, everyMs, retryMs: queue && enqueueRetryMs, dueAt: 0, work });
  }

  private addWatcher({ name, everyMs, targets, exclusive, watch }: Watcher): void {
    const { services } = this;
    const { signal } = this.stopping;
    const tasks = this.tasksOf(name);
    const watches = new Map<string, { target: Item; watch: Watch; ending: AbortController }>();
    const lease = async (id: string, ms: number): Promise<boolean> =>
      !exclusive || services.jobs.claim(`${name}-${id}`, services.workerName, ms);

    async function shareOut(): Promise<void> {
      const all = targets ? await targets(services) : [name];
      const held = await Promise.all(all.map((target) => lease(idOf(target), leaderLeaseMs)));
      const mine = new Map(all.filter((_, index) => held[index]).map((target) => [idOf(target), target]));
      if (signal.aborted) return;
      for (const [id, { ending }] of watches) if (!mine.has(id) && watches.delete(id)) ending.abort();
      for (const [id, target] of mine) {
        const ending = watches.get(id)?.ending ?? new AbortController();
        watches.set(id, { target, ending, watch: watches.get(id)?.watch ?? watch(services, target, ending.signal) });
      }
      checkAll();
    }
    function checkAll(): void {
      for (const [id, { target, watch }] of watches) {
        tasks.start(id, () => watch.check(target));
        if (watch.alongside) tasks.start(`${id} alongside`, watch.alongside);
      }
    }
    signal.addEventListener("abort", () => {
      for (const { ending } of watches.values()) ending.abort();
    });
    this.releases.push(() => Promise.all([...watches.keys()].map((id) => lease(id, 0))));
    this.checks.push(
      { name: `targets of ${name}`, everyMs: targetsEveryMs, dueAt: 0, work: shareOut },
      { name, everyMs, dueAt: 0, work: async () => checkAll() },
    );
  }
}
