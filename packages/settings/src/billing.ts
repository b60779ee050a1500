import { z } from "zod";
import { addressRanges, duration } from "./values.ts";

const stripeUrl = z
  .string()
  .regex(
    /^(https:\/\/[a-z0-9.-]+|http:\/\/127\.0\.0\.1)(:\d{1,5})?\/?$/,
    "Use https://HOST with no path; http:// is only for 127.0.0.1.",
  );

const meterName = z.string().regex(/^[\w-]{1,100}$/, "Use the meter's event name: letters, digits, - and _.");

export const billingSettings = {
  AIRFIELD_USAGE_REPORT_INTERVAL: duration("1h").describe("The length of a `usage.reported` window"),
  AIRFIELD_STORAGE_INTERVAL: duration("15m").describe("How often each worker measures each cluster"),
  AIRFIELD_HOOK_ALLOW_CIDRS: addressRanges.describe("Private ranges that hooks may reach, with commas"),
  AIRFIELD_HOOK_TIMEOUT: duration("20s").describe("How long a receiver has to answer"),
  AIRFIELD_STRIPE_SECRET_KEY: z
    .string()
    .regex(/^[sr]k_\w+$/, "Use a key that starts with sk_ or rk_.")
    .optional()
    .describe("Turns on meter events"),
  AIRFIELD_STRIPE_WEBHOOK_SECRET: z
    .string()
    .regex(/^whsec_\S+$/, "Use a secret that starts with whsec_.")
    .optional()
    .describe("Turns on payment events"),
  AIRFIELD_STRIPE_GRACE_PERIOD: duration("7d").describe("How long after its warning an overdue invoice suspends"),
  AIRFIELD_STRIPE_API_URL: stripeUrl.default("https://api.stripe.com").describe("For a stand-in"),
  AIRFIELD_STRIPE_CONTROL_PLANE_METER: meterName
    .default("airfield_control_plane_seconds")
    .describe("The meter for replica-seconds"),
  AIRFIELD_STRIPE_ASLEEP_METER: meterName.default("airfield_asleep_seconds").describe("The meter for seconds asleep"),
  AIRFIELD_STRIPE_STORAGE_METER: meterName
    .default("airfield_storage_mib_seconds")
    .describe("The meter for MiB-seconds"),
};
