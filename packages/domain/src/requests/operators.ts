import { z } from "zod";
import { orphanView } from "../datastores/index.ts";
import { clusterLabels } from "../spec/index.ts";
import { moveView } from "../transfer.ts";
import { dryRunOption } from "./clusters.ts";

export const rolloutInput = z.object({
  version: z.string().max(32).optional(),
  templateRevision: z.number().int().min(1).optional().describe("Instead of a version"),
  labels: clusterLabels.optional().describe("Only clusters that have all of these"),
  canaries: z.array(z.string().max(127)).max(200).optional().describe("ORG/NAME of the clusters that go first"),
  waveSize: z.number().int().min(1).max(100).default(5),
  soak: z.string().max(32).default("5m").describe("How long a wave must stay healthy before the next starts"),
  dryRun: dryRunOption,
});
export type RolloutInput = z.infer<typeof rolloutInput>;

const skipped = moveView.pick({ clusterId: true, clusterName: true, org: true }).extend({ reason: z.string() });

export const drainResult = z.object({ moves: z.array(moveView), skipped: z.array(skipped) });
export type DrainResult = z.infer<typeof drainResult>;

export const orphaning = z.object({ clusterIds: z.array(z.string()), orphans: z.array(orphanView) });
export type Orphaning = z.infer<typeof orphaning>;
