import { z } from "zod";

export const queuesView = z.object({
  queues: z.array(
    z.object({ name: z.string(), waiting: z.number().int(), active: z.number().int(), workers: z.array(z.string()) }),
  ),
  workers: z.array(
    z.object({
      name: z.string(),
      queues: z.array(z.string()),
      clusters: z.number().int().describe("How many clusters it is changing right now"),
    }),
  ),
  problem: z.string().nullable().describe("Why the queues could not be read"),
});
export type QueuesView = z.infer<typeof queuesView>;
