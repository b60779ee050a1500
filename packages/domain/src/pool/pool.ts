import { z } from "zod";
import { resourceVersion } from "../resource-version.ts";

/** Holds the control planes that nobody has claimed. It has no members, and no one can choose its name. */
export const poolOrganizationId = "pool";
export const poolOrganizationName = "(warm pool)";

export function isPooled({ organizationId }: { organizationId: string }): boolean {
  return organizationId === poolOrganizationId;
}

export const maxPoolSize = 100;

export const poolSize = z.number().int().min(0).max(maxPoolSize).describe("How many unclaimed control planes to keep");

export const warmControlPlaneView = z.object({
  id: z.string().describe("The id that its cluster will have"),
  state: z.enum(["starting", "ready", "blocked", "retiring"]),
  message: z.string().describe("What it waits for"),
  createdAt: z.iso.datetime(),
});
export type WarmControlPlaneView = z.infer<typeof warmControlPlaneView>;

export const poolView = z.object({
  region: z.string(),
  version: z.string(),
  size: poolSize,
  resourceVersion,
  ready: z.number().int(),
  claimedLastDay: z.number().int(),
  holdup: z.string().nullable().describe("Why the pool is not being filled"),
  planes: z.array(warmControlPlaneView),
});
export type PoolView = z.infer<typeof poolView>;
