import { z } from "zod";
import { duration } from "./values.ts";

export const applySettings = {
  AIRFIELD_DRIFT_INTERVAL: duration("1m").describe("How often add-ons and bundles are checked for drift"),
  AIRFIELD_APPLY_TIMEOUT: duration("10s").describe(
    "The time for one request of an apply job; up to four times as much for a large object",
  ),
  // The path of a Unix socket has about 100 bytes, and the file's name takes 26.
  AIRFIELD_KONNECTIVITY_DIR: z
    .string()
    .regex(/^\/[\w./-]{0,70}$/, "Use an absolute path of at most 70 letters, digits and . _ - /.")
    .optional()
    .describe("Where your Konnectivity servers listen"),
};
