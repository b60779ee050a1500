import type { Logger } from "@airfield/domain";
import type { Redis } from "ioredis";
import { type LeaderLeases, leaderLeasesOn } from "./leader-leases.ts";
import { type Queues, queuesOn } from "./queues.ts";
import { type RequestChannel, requestsOn } from "./requests.ts";
import { type JobListener, Valkey } from "./valkey.ts";

export interface Jobs extends Queues, RequestChannel, LeaderLeases {
  /** Tells of each job that this process has worked on. */
  onJobEnd(listener: JobListener): void;
  ping(): Promise<void>;
  /** Gives running jobs `graceMs` to end. What is cut short is found again by the next check. */
  close(graceMs?: number): Promise<void>;
}

/** `connection` and `prefix` are for libraries that keep keys of their own in Valkey. */
export function openJobs(url: string, prefix: string, log: Logger): Jobs & { connection: Redis; prefix: string } {
  const valkey = new Valkey(url, prefix, log);
  return {
    ...queuesOn(valkey),
    ...requestsOn(valkey),
    ...leaderLeasesOn(valkey),
    onJobEnd(listener) {
      valkey.jobListener = listener;
    },
    ping: () => valkey.ping(),
    close: (graceMs) => valkey.close(graceMs),
    connection: valkey.producer,
    prefix,
  };
}
