import {
  AirfieldError,
  type ErrorCode,
  type FieldIssue,
  isAirfieldError,
  type Logger,
  newId,
  withDeadline,
} from "@airfield/domain";
import { type CallIds, callIds } from "@airfield/log";
import { type Processor, Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import {
  queueSubjects,
  type RequestHandlers,
  type RequestName,
  type Requests,
  type WorkQueue,
  workQueues,
} from "./catalogue.ts";
import { Replies } from "./replies.ts";
import { tlsOptions } from "./tls.ts";

export interface QueueOverview {
  name: string;
  waiting: number;
  active: number;
  /** The names of the workers that listen. */
  workers: string[];
}

interface RequestJob {
  input: never;
  replyTo: string;
  expiresAt: number;
  ids?: CallIds;
}

export type JobListener = (queue: string, outcome: "completed" | "failed", seconds: number) => void;

type Answer = { output: unknown } | { refusal: { code: ErrorCode; message: string; issues: readonly FieldIssue[] } };

const requestQueue = "requests";
const commandDeadlineMs = 2000;
/** Few enough to be taken within that deadline, and to let other commands in between. */
const hintsAtOnce = 500;
const countDeadlineMs = 500;
const discard = { removeOnComplete: true, removeOnFail: true };
const claimScript = `
  if (redis.call("GET", KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
  redis.call("SET", KEYS[1], ARGV[1])
  return redis.call("PEXPIRE", KEYS[1], ARGV[2])`;

export class Jobs {
  private readonly url: string;
  private readonly prefix: string;
  private readonly log: Logger;
  private readonly connections: Redis[] = [];
  private readonly producer: Redis;
  private readonly queues = new Map<string, Queue>();
  private readonly workers: Worker[] = [];
  private connectionFault: Error | undefined;
  private jobListener: JobListener | undefined;
  private replies: Replies<Answer> | undefined;

  constructor(url: string, prefix: string, log: Logger) {
    this.url = url;
    this.prefix = prefix;
    this.log = log;
    this.producer = this.connect(1)
      .on("error", (error) => (this.connectionFault = error))
      .on("ready", () => (this.connectionFault = undefined));
  }

  /** Asks for a look at something soon. It never throws, since the sweep finds whatever a lost hint missed. */
  async enqueue(queue: WorkQueue, ...ids: string[]): Promise<boolean> {
    if (ids.length === 0) return true;
    if (this.producer.status === "reconnecting") return false;
    const jobs = ids.map((id) => ({
      name: queue,
      data: { id },
      opts: { ...discard, deduplication: { id, keepLastIfActive: true } },
    }));
    try {
      for (let first = 0; first < jobs.length; first += hintsAtOnce) {
        await withDeadline(
          this.queue(queue).addBulk(jobs.slice(first, first + hintsAtOnce)),
          commandDeadlineMs,
          "Valkey",
        );
      }
      return true;
    } catch (error) {
      this.log.warn({ error, queue }, "could not enqueue a hint");
      return false;
    }
  }

  consume(queue: WorkQueue, workerName: string, concurrency: number, handle: (id: string) => Promise<void>): void {
    this.work<{ id: string }>(
      queue,
      workerName,
      concurrency,
      (job) => handle(job.data.id),
      ({ id }) => ({ [queueSubjects[queue]]: id }),
    );
  }

  async ask<Name extends RequestName>(
    name: Name,
    input: Requests[Name]["input"],
    timeoutMs = 15_000,
  ): Promise<Requests[Name]["output"]> {
    this.replies ??= new Replies(this.connect(null), `${this.prefix}:replies:${newId("r")}`);
    const ids = callIds();
    const send = async (replyTo: string): Promise<void> => {
      const job = { input, replyTo, expiresAt: Date.now() + timeoutMs, ids };
      await withDeadline(this.queue(requestQueue).add(name, job, discard), commandDeadlineMs, "Valkey");
    };
    const answer = await this.replies.expect(send, timeoutMs).catch((error: unknown) => {
      this.log.warn({ ...ids, error, request: name }, "a request got no answer");
      throw new AirfieldError("unavailable", "No worker answered. Try again; if this lasts, tell the operator.");
    });
    if ("refusal" in answer)
      throw new AirfieldError(answer.refusal.code, answer.refusal.message, answer.refusal.issues);
    return answer.output as Requests[Name]["output"];
  }

  answer(workerName: string, concurrency: number, handlers: RequestHandlers): void {
    this.work<RequestJob>(
      requestQueue,
      workerName,
      concurrency,
      async ({ name, data }) => {
        if (data.expiresAt < Date.now()) return;
        const answer = await handlers[name as RequestName](data.input).then(
          (output): Answer => ({ output }),
          (error: unknown): Answer => {
            if (isAirfieldError(error))
              return { refusal: { code: error.code, message: error.message, issues: error.issues } };
            this.log.error({ ...data.ids, error, request: name }, "a request failed");
            return {
              refusal: { code: "unavailable", message: "The worker failed; its log has the cause.", issues: [] },
            };
          },
        );
        await Replies.send(this.producer, data.replyTo, answer);
      },
      ({ ids }) => ({ ...ids }),
    );
  }

  /** Tells of each job that this process has worked on. */
  onJobEnd(listener: JobListener): void {
    this.jobListener = listener;
  }

  overview(): Promise<QueueOverview[]> {
    const overviews = [...workQueues, requestQueue].map(async (name) => {
      const queue = this.queue(name);
      const [counts, clients] = await Promise.all([queue.getJobCounts("waiting", "active"), queue.getWorkers()]);
      const workers = clients.map((client) => client.rawname?.split(":w:")[1] ?? "unnamed");
      return { name, waiting: counts.waiting ?? 0, active: counts.active ?? 0, workers };
    });
    return withDeadline(Promise.all(overviews), commandDeadlineMs, "Valkey");
  }

  async workerNames(): Promise<string[]> {
    const clients = await withDeadline(this.queue(requestQueue).getWorkers(), commandDeadlineMs, "Valkey");
    return clients.flatMap((client) => client.rawname?.split(":w:")[1] ?? []);
  }

  /**
   * Takes or keeps a duty that one worker should do for all; 0 ms gives it up. While Valkey does not answer everyone
   * has it, so the work must also be safe when done twice.
   */
  async claim(duty: string, workerName: string, ms: number): Promise<boolean> {
    if (this.producer.status === "reconnecting") return true;
    const claiming = this.producer.eval(claimScript, 1, `${this.prefix}:duties:${duty}`, workerName, ms);
    return (await withDeadline(claiming, commandDeadlineMs, "Valkey").catch(() => 1)) === 1;
  }

  async ping(): Promise<void> {
    // A command's own error only says that retries ran out.
    await withDeadline(this.producer.ping(), commandDeadlineMs, "Valkey").catch((error: unknown) => {
      throw this.connectionFault ?? error;
    });
  }

  /** Adds to a count that all processes share, and that ends with its window. Undefined while Valkey is down. */
  async count(name: string, points: number, windowMs: number): Promise<{ total: number; leftMs: number } | undefined> {
    if (this.producer.status === "reconnecting") return undefined;
    const key = `${this.prefix}:counts:${name}`;
    const commands = this.producer.multi().set(key, 0, "PX", windowMs, "NX").incrby(key, points).pttl(key);
    try {
      const [, total, leftMs] = ((await withDeadline(commands.exec(), countDeadlineMs, "Valkey")) ?? []).map(
        ([error, value]) => {
          if (error) throw error;
          return Number(value);
        },
      );
      return total === undefined || leftMs === undefined ? undefined : { total, leftMs };
    } catch (error) {
      this.log.warn({ error }, "could not add to a shared count");
      return undefined;
    }
  }

  /** Gives running jobs `graceMs` to end. What is cut short is found again by the sweep. */
  async close(graceMs = 5000): Promise<void> {
    const closing = Promise.all([...this.workers, ...this.queues.values()].map((part) => part.close()));
    await withDeadline(closing, graceMs, "The queues").catch((error: unknown) => {
      this.log.warn({ error }, "closing before every job has ended");
    });
    for (const connection of this.connections) connection.disconnect();
  }

  private connect(maxRetriesPerRequest: number | null): Redis {
    const connection = new Redis(this.url, {
      ...tlsOptions(this.url),
      maxRetriesPerRequest,
      retryStrategy: (tries) => Math.min(tries * 100, 1000),
    });
    connection.on("error", (error) => this.log.debug({ error }, "Valkey connection error"));
    this.connections.push(connection);
    return connection;
  }

  private queue(name: string): Queue {
    let queue = this.queues.get(name);
    if (queue === undefined) {
      // Without the skips, a queue made while Valkey is down would keep its failed start for good.
      queue = new Queue(name, {
        connection: this.producer,
        prefix: this.prefix,
        skipWaitingForReady: true,
        skipVersionCheck: true,
        streams: { events: { maxLen: 100 } },
      });
      queue.on("error", (error) => this.log.debug({ error, queue: name }, "queue error"));
      this.queues.set(name, queue);
    }
    return queue;
  }

  private work<Data>(
    queue: string,
    name: string,
    concurrency: number,
    processor: Processor<Data, void>,
    idsOf: (data: Data) => object,
  ): void {
    const worker = new Worker<Data, void>(queue, processor, {
      connection: this.connect(null),
      prefix: this.prefix,
      name,
      concurrency,
      // A dead worker's job swallows further hints for its id until it is seen to have stalled.
      lockDuration: 5000,
      stalledInterval: 2000,
      runRetryDelay: 1000,
    });
    worker.on("error", (error) => this.log.debug({ error, queue }, "queue worker error"));
    const secondsOf = (job?: { processedOn?: number }): number =>
      (Date.now() - (job?.processedOn ?? Date.now())) / 1000;
    worker.on("completed", (job) => this.jobListener?.(queue, "completed", secondsOf(job)));
    worker.on("failed", (job, error) => {
      this.log.error({ ...(job && idsOf(job.data)), error, queue, job: job?.name }, "a job failed");
      this.jobListener?.(queue, "failed", secondsOf(job));
    });
    this.workers.push(worker);
  }
}
