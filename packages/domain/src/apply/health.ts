import { z } from "zod";

/** Worst first. */
export const healthState = z.enum(["unhealthy", "unknown", "progressing", "healthy"]);
export type HealthState = z.infer<typeof healthState>;

export const health = z
  .object({
    state: healthState,
    message: z.string().describe("What is awaited or wrong. It may quote the cluster"),
  })
  .describe("Whether what is applied also runs");
export type Health = z.infer<typeof health>;

/** The health of a whole, from that of its named parts: the worst one's, with a count of the others that ail. */
export function overallHealth(parts: readonly { title: string; health: Health }[]): Health {
  const rank = ({ state }: Health): number => healthState.options.indexOf(state);
  const [worst, ...others] = parts
    .filter((part) => part.health.state !== "healthy" || part.health.message !== "")
    .sort((left, right) => rank(left.health) - rank(right.health));
  if (worst === undefined) return { state: "healthy", message: "" };
  const ailing = others.filter((part) => part.health.state !== "healthy").length;
  const more = ailing > 0 ? ` (and ${ailing} more)` : "";
  return { state: worst.health.state, message: `${worst.title}${more}: ${worst.health.message}` };
}
