import { z } from "zod";

export const defragmentedMember = z.object({
  name: z.string(),
  beforeBytes: z.number(),
  afterBytes: z.number(),
  startedAt: z.iso.datetime(),
  finishedAt: z.iso.datetime(),
});
export type DefragmentedMember = z.infer<typeof defragmentedMember>;

export const defragmentation = z.object({
  id: z.string(),
  state: z.enum(["waiting", "running", "done", "failed"]),
  requestedBy: z.string().describe("Airfield, if it started by itself"),
  members: z.array(defragmentedMember).describe("Those that are done, in order"),
  message: z.string().describe("Why it failed, or what it left out"),
  createdAt: z.iso.datetime(),
  finishedAt: z.iso.datetime().nullable(),
});
export type Defragmentation = z.infer<typeof defragmentation>;

export function freedBytes({ members }: Defragmentation): number {
  return members.reduce((sum, { beforeBytes, afterBytes }) => sum + Math.max(0, beforeBytes - afterBytes), 0);
}
