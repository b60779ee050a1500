import { type Logger, withDeadline } from "@airfield/domain";
import { type Processor, Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { tlsOptions } from "./tls.ts";

export type JobListener = (queue: string, outcome: "completed" | "failed", seconds: number) => void;

export const discard = { removeOnComplete: true, removeOnFail: true };

export function promptly<Result>(command: Promise<Result>): Promise<Result> {
  return withDeadline(command, 2000, "Valkey");
}

/** One process's connections to Valkey, and BullMQ's objects on them. */
export class Valkey {
  readonly prefix: string;
  readonly log: Logger;
  /** For commands that do not block. */
  readonly producer: Redis;
  jobListener: JobListener | undefined;
  private readonly url: string;
  private readonly connections: Redis[] = [];
  private readonly queues = new Map<string, Queue>();
  private readonly workers: Worker[] = [];
  private connectionFault: Error | undefined;

  constructor(url: string, prefix: string, log: Logger) {
    this.url = url;
    this.prefix = prefix;
    this.log = log;
    this.producer = this.connect(1)
      .on("error", (error) => (this.connectionFault = error))
      .on("ready", () => (this.connectionFault = undefined));
  }

  get isDown(): boolean {
    return this.producer.status === "reconnecting";
  }

  async ping(): Promise<void> {
    // A command's own error only says that retries ran out.
    await promptly(this.producer.ping()).catch((error: unknown) => {
      throw this.connectionFault ?? error;
    });
  }

  async close(graceMs = 5000): Promise<void> {
    const closing = Promise.all([...this.workers, ...this.queues.values()].map((part) => part.close()));
    await withDeadline(closing, graceMs, "The queues").catch((error: unknown) => {
      this.log.warn({ error }, "closing before every job has ended");
    });
    for (const connection of this.connections) connection.disconnect();
  }

  connect(maxRetriesPerRequest: number | null): Redis {
    const connection = new Redis(this.url, {
      ...tlsOptions(this.url),
      maxRetriesPerRequest,
      retryStrategy: (tries) => Math.min(tries * 100, 1000),
    });
    connection.on("error", (error) => this.log.debug({ error }, "Valkey connection error"));
    this.connections.push(connection);
    return connection;
  }

  queue(name: string): Queue {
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

  work<Data>(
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
      // A dead worker's job swallows further jobs for its id until it is seen to have stalled.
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
