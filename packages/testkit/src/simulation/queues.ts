import { AirfieldError, type Clock, isAirfieldError, type Logger } from "@airfield/domain";
import { type Jobs, type RequestHandlers, type WorkQueue, workQueues } from "@airfield/jobs";

export interface QueuedJob {
  queue: WorkQueue;
  id: string;
}

interface Consumer {
  name: string;
  handlers: Map<WorkQueue, (id: string) => Promise<void>>;
  requests?: RequestHandlers;
}

const unanswered = "No worker answered. Try again; if this lasts, tell the operator.";

/** What Valkey holds. A job runs only when `take` hands it out. */
export class MemoryQueues {
  /** Oldest first. */
  readonly waiting: QueuedJob[] = [];
  /** Nothing can be enqueued, taken or asked meanwhile. */
  down = false;
  private readonly clock: Clock;
  private readonly active = new Set<QueuedJob>();
  private readonly leaders = new Map<string, { holder: string; until: number }>();
  private enqueued = Promise.withResolvers<void>();
  private consumers: Consumer[] = [];
  /** Oldest first, so that who answers a request does not hang on how many jobs have run. */
  private readonly answerers = new Set<Consumer>();

  constructor(clock: Clock) {
    this.clock = clock;
  }

  nextEnqueue(): Promise<void> {
    this.enqueued = Promise.withResolvers();
    return this.enqueued.promise;
  }

  /** Loses everything, as a restart of Valkey does. */
  flush(): void {
    this.waiting.length = 0;
    this.leaders.clear();
  }

  /** The oldest job that a worker listens for, and whose id is not being worked on. Workers take turns. */
  take(): (QueuedJob & { worker: string; run(): Promise<void>; release(): void }) | undefined {
    for (const [index, job] of this.down ? [] : this.waiting.entries()) {
      const consumer = this.consumers.find(({ handlers }) => handlers.has(job.queue));
      const handle = consumer?.handlers.get(job.queue);
      if (!consumer || !handle || [...this.active].some((other) => isSame(other, job))) continue;
      this.waiting.splice(index, 1);
      this.active.add(job);
      this.consumers = [...this.consumers.filter((other) => other !== consumer), consumer];
      const run = (): Promise<void> => handle(job.id);
      return { ...job, worker: consumer.name, run, release: () => void this.active.delete(job) };
    }
    return undefined;
  }

  /** One process's connection. */
  connect(log: Logger): Jobs {
    const own: Consumer = { name: "", handlers: new Map() };
    const listen = (name: string): void => {
      own.name = name;
      if (!this.consumers.includes(own)) this.consumers.push(own);
    };
    return {
      enqueue: async (queue, ...ids) => {
        if (this.down) return false;
        const queued = new Set(this.waiting.flatMap((job) => (job.queue === queue ? [job.id] : [])));
        for (const id of new Set(ids).difference(queued)) this.waiting.push({ queue, id });
        this.enqueued.resolve();
        return true;
      },
      consume: (queue, workerName, _concurrency, handle) => {
        own.handlers.set(queue, (id) => handle(id).catch((error) => log.error({ queue, id, error }, "a job failed")));
        listen(workerName);
      },
      answer: (workerName, _concurrency, handlers) => {
        own.requests = handlers;
        this.answerers.add(own);
        listen(workerName);
      },
      ask: async (name, input) => {
        const handlers = this.down ? undefined : [...this.answerers][0]?.requests;
        if (handlers === undefined) throw new AirfieldError("unavailable", unanswered);
        const output = await handlers[name](overTheWire(input)).catch((error: unknown) => {
          if (isAirfieldError(error)) throw error;
          log.error({ error, request: name }, "a request failed");
          throw new AirfieldError("unavailable", "The worker failed; its log has the cause.");
        });
        return overTheWire(output);
      },
      claim: async (name, holder, ms) => {
        const now = this.clock.now().getTime();
        const held = this.leaders.get(name);
        if (this.down) return true;
        if (held && held.holder !== holder && held.until > now) return false;
        this.leaders.set(name, { holder, until: now + ms });
        return true;
      },
      isClaimed: async (name) => !this.down && (this.leaders.get(name)?.until ?? 0) > this.clock.now().getTime(),
      overview: async () => {
        this.refuseIfDown();
        return [...workQueues, "requests" as const].map((name) => ({
          name,
          waiting: this.waiting.filter(({ queue }) => queue === name).length,
          active: [...this.active].filter(({ queue }) => queue === name).length,
          workers: this.consumers
            .filter((each) => name === "requests" || each.handlers.has(name))
            .map((each) => each.name),
        }));
      },
      ping: async () => this.refuseIfDown(),
      onJobEnd: () => {},
      close: async () => {
        this.answerers.delete(own);
        this.consumers = this.consumers.filter((other) => other !== own);
      },
    };
  }

  private refuseIfDown(): void {
    if (this.down) throw new Error("Valkey does not answer.");
  }
}

function isSame(left: QueuedJob, right: QueuedJob): boolean {
  return left.queue === right.queue && left.id === right.id;
}

function overTheWire<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value ?? null));
}
