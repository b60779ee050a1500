import { z } from "zod";

/** What last put a cluster to sleep or woke it. */
export const sleepCause = z.enum(["request", "schedule", "idle", "connection"]);
export type SleepCause = z.infer<typeof sleepCause>;

export const sleepStatus = z.object({
  state: z.enum(["awake", "fallingAsleep", "asleep", "waking"]),
  cause: sleepCause.nullable().describe("Of the last change; null before the first"),
  since: z.iso.datetime().nullable().describe("When that change was asked for"),
  nextScheduledAt: z.iso.datetime().nullable().describe("The schedule's next time to sleep or wake"),
});
export type SleepStatus = z.infer<typeof sleepStatus>;
