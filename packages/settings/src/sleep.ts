import { z } from "zod";
import { count, duration } from "./values.ts";

export const defaultWakerPorts = { first: 20_000, last: 29_999 };

const portRange = z
  .string()
  .default(`${defaultWakerPorts.first}-${defaultWakerPorts.last}`)
  .transform((text, context) => {
    const [, first = 0, last = 0] = /^(\d{1,5})-(\d{1,5})$/.exec(text)?.map(Number) ?? [];
    if (first >= 1024 && first <= last && last <= 65_535) return { first, count: last - first + 1 };
    context.addIssue({ code: "custom", message: "Use a range of ports from 1024 to 65535, such as 20000-29999." });
    return z.NEVER;
  });

export const sleepSettings = {
  AIRFIELD_WAKES_PER_HOUR: count(30).describe("For each cluster"),
  AIRFIELD_WAKE_HOLD: duration("9s").describe("How long one connection is held"),
  AIRFIELD_WAKER_PORTS: portRange.describe(
    "Keep them free on workers; a cluster takes one when it is first stopped, or has a request to refuse",
  ),
  AIRFIELD_WAKER_HOST: z
    .union([z.ipv4(), z.ipv6(), z.hostname()], "Use an IP address or a DNS name.")
    .optional()
    .describe("For Kubernetes regions: the worker's IP address, or a name for all workers"),
};
