import { z } from "zod";

export const regionCause = z.object({
  code: z.enum(["Unreachable", "TimedOut", "TlsFailed", "Unauthorized", "Denied", "Replaced", "Unavailable"]),
  detail: z.string(),
});
export type RegionCause = z.infer<typeof regionCause>;

export const regionHealth = z.object({
  cause: regionCause.nullable().describe("Null while it is healthy"),
  since: z.iso.datetime().describe("When the cause last changed"),
  server: z.string().nullable().describe("The address of the management cluster's API"),
  version: z.string().nullable().describe("The management cluster's Kubernetes version"),
  identity: z.string().nullable().describe("Tells one management cluster from another, whatever its address"),
  memoryMiB: z.number().int().nullable().describe("What its machines offer; null when that is not known"),
});
export type RegionHealth = z.infer<typeof regionHealth>;

export function uncheckedRegion(now: Date): RegionHealth {
  return { cause: null, since: now.toISOString(), server: null, version: null, identity: null, memoryMiB: null };
}
