import { canonicalName, errorMessage, isIpAddress, maxPoolSize, refuseFields, zodIssues } from "@airfield/domain";
import { z } from "zod";
import { applySettings } from "./apply.ts";
import { backupSettings, incompleteBackupSettings } from "./backups.ts";
import { billingSettings } from "./billing.ts";
import { identitySettings, incompleteIdentitySettings } from "./identity.ts";
import { recoverySettings } from "./recovery.ts";
import { sleepSettings } from "./sleep.ts";
import { storageSettings } from "./storage.ts";
import { count, duration, required } from "./values.ts";

const domainName = z.string().transform((text, context) => {
  try {
    const name = canonicalName(text);
    if (isIpAddress(name) || name.startsWith("*")) throw new Error("Use a DNS name such as k8s.example.test.");
    return name;
  } catch (error) {
    context.addIssue({ code: "custom", message: errorMessage(error) });
    return z.NEVER;
  }
});

/** What an operator may set. Durations are read as seconds. */
const tunable = z.object({
  AIRFIELD_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  AIRFIELD_QUEUE_PREFIX: z
    .string()
    .regex(/^[\w-]+$/, "Use letters, digits, - and _.")
    .default("airfield"),
  AIRFIELD_BASE_DOMAIN: domainName.optional(),
  AIRFIELD_HOSTNAME_GRACE: duration("7d"),
  AIRFIELD_CA_LIFETIME: duration("3650d", 60),
  AIRFIELD_CERTIFICATE_LIFETIME: duration("90d", 10),
  AIRFIELD_ROTATION_PAUSE: duration("5s", 0),
  AIRFIELD_LEASE_DURATION: duration("10s"),
  AIRFIELD_RESYNC_INTERVAL: duration("5m"),
  AIRFIELD_DIAGNOSIS_INTERVAL: duration("15s"),
  AIRFIELD_WORKER_CONCURRENCY: count(8),
  AIRFIELD_BOOT_SLOTS: count(0, 0),
  AIRFIELD_WARM_POOL: count(0, 0).refine((size) => size <= maxPoolSize, `Use at most ${maxPoolSize}.`),
  ...applySettings,
  ...backupSettings,
  ...billingSettings,
  ...identitySettings,
  ...recoverySettings,
  ...sleepSettings,
  ...storageSettings,
});

const shared = tunable.extend({
  AIRFIELD_PUBLIC_URL: required,
  AIRFIELD_DATABASE_URL: required,
  AIRFIELD_VALKEY_URL: required,
  AIRFIELD_AUTH_SECRET: required,
});

const web = shared.extend({ AIRFIELD_SEALING_KEY: required });

const worker = shared.extend({
  AIRFIELD_HOME: required,
  AIRFIELD_MASTER_KEY_FILE: required,
  AIRFIELD_WORKER_PORT: count(0, 0),
});

export type TunableSettings = z.infer<typeof tunable>;
export type SharedSettings = z.infer<typeof shared>;
export type WebSettings = z.infer<typeof web>;
export type WorkerSettings = z.infer<typeof worker>;
type Environment = Record<string, string | undefined>;

export const tunableNames: readonly string[] = Object.keys(tunable.shape);

function read<Settings>(schema: z.ZodType<Settings>, environment: Environment): Settings {
  // An empty value is how a shell user unsets one.
  const result = schema.safeParse(Object.fromEntries(Object.entries(environment).filter(([, value]) => value !== "")));
  if (!result.success) throw refuseFields(zodIssues(result.error));
  const incomplete = [...incompleteIdentitySettings(environment), ...incompleteBackupSettings(environment)];
  if (incomplete.length > 0) throw refuseFields(incomplete);
  return result.data;
}

export function readTunableSettings(environment: Environment = process.env): TunableSettings {
  return read(tunable, environment);
}

export function readWebSettings(environment: Environment = process.env): WebSettings {
  return read(web, environment);
}

export function readWorkerSettings(environment: Environment = process.env): WorkerSettings {
  return read(worker, environment);
}
