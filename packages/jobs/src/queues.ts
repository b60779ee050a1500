import { queueSubjects, requestQueue, type WorkQueue, workQueues } from "./catalogue.ts";
import { discard, promptly, type Valkey } from "./valkey.ts";

export interface QueueOverview {
  name: string;
  waiting: number;
  active: number;
  /** The names of the workers that listen. */
  workers: string[];
}

export interface Queues {
  /** Says whether the queue took them. It never throws, since the next check finds whatever a lost job missed. */
  enqueue(queue: WorkQueue, ...ids: string[]): Promise<boolean>;
  consume(queue: WorkQueue, workerName: string, concurrency: number, handle: (id: string) => Promise<void>): void;
  overview(): Promise<QueueOverview[]>;
}

/** Few enough to be taken promptly, and to let other commands in between. */
const jobsAtOnce = 500;

export function queuesOn(valkey: Valkey): Queues {
  return {
    async enqueue(queue, ...ids) {
      if (ids.length === 0) return true;
      if (valkey.isDown) return false;
      const jobs = ids.map((id) => ({
        name: queue,
        data: { id },
        opts: { ...discard, deduplication: { id, keepLastIfActive: true } },
      }));
      try {
        for (let first = 0; first < jobs.length; first += jobsAtOnce) {
          await promptly(valkey.queue(queue).addBulk(jobs.slice(first, first + jobsAtOnce)));
        }
        return true;
      } catch (error) {
        valkey.log.warn({ error, queue }, "could not enqueue a job");
        return false;
      }
    },

    consume(queue, workerName, concurrency, handle) {
      const idsOf = ({ id }: { id: string }): object => ({ [queueSubjects[queue]]: id });
      valkey.work(queue, workerName, concurrency, ({ data }) => handle(data.id), idsOf);
    },

    overview() {
      const overviews = [...workQueues, requestQueue].map(async (name) => {
        const queue = valkey.queue(name);
        const [counts, clients] = await Promise.all([queue.getJobCounts("waiting", "active"), queue.getWorkers()]);
        const workers = clients.map((client) => client.rawname?.split(":w:")[1] ?? "unnamed");
        return { name, waiting: counts.waiting ?? 0, active: counts.active ?? 0, workers };
      });
      return promptly(Promise.all(overviews));
    },
  };
}
