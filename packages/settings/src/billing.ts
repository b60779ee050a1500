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
  AIRFIELD_USAGE_REPORT_INTERVAL: duration("1h"),
  AIRFIELD_STORAGE_INTERVAL: duration("15m"),
  AIRFIELD_HOOK_ALLOW_CIDRS: addressRanges,
  AIRFIELD_HOOK_TIMEOUT: duration("10s"),
  AIRFIELD_STRIPE_SECRET_KEY: z
    .string()
    .regex(/^[sr]k_\w+$/, "Use a key that starts with sk_ or rk_.")
    .optional(),
  AIRFIELD_STRIPE_WEBHOOK_SECRET: z
    .string()
    .regex(/^whsec_\S+$/, "Use a secret that starts with whsec_.")
    .optional(),
  AIRFIELD_STRIPE_API_URL: stripeUrl.default("https://api.stripe.com"),
  AIRFIELD_STRIPE_CONTROL_PLANE_METER: meterName.default("airfield_control_plane_seconds"),
  AIRFIELD_STRIPE_ASLEEP_METER: meterName.default("airfield_asleep_seconds"),
  AIRFIELD_STRIPE_STORAGE_METER: meterName.default("airfield_storage_mib_seconds"),
};
