import { canonicalName, type FieldIssue, isIpAddress, refuseFields, zodIssues } from "@airfield/domain";
import { misnamedSettings, readTunableSettings, tunableNames, webOrigin } from "@airfield/settings";
import { z } from "zod";
import type { Environment } from "./layout.ts";

export type Settings = Record<string, string>;

function isSingleAddress(text: string): boolean {
  return isIpAddress(text) && !["0.0.0.0", "::"].includes(canonicalName(text));
}

export const portText = z
  .string()
  .refine((text) => /^[1-9]\d{0,4}$/.test(text) && Number(text) <= 65535, "Use a port from 1 to 65535.")
  .transform(Number);

/** What shapes the home itself. Web and worker get only what follows from these. */
export const homeSettings = z.object({
  AIRFIELD_ADDRESS: z
    .string()
    .refine(isSingleAddress, "Use one IP address of this machine, at which clients can reach it.")
    .transform((text) => canonicalName(text))
    .optional()
    .describe("The IP address at which kubectl and nodes reach clusters; `127.0.0.1` by default"),
  AIRFIELD_ROUTER_PORT: portText
    .optional()
    .describe("The port that clusters with a hostname share; by default from the home's block"),
  AIRFIELD_PUBLIC_URL: webOrigin.optional(),
});

const rememberedNames = [...tunableNames, ...Object.keys(homeSettings.shape)];

export function readHomeSettings(settings: Settings): z.infer<typeof homeSettings> {
  const result = homeSettings.safeParse(settings);
  if (!result.success) throw refuseFields(zodIssues(result.error));
  return result.data;
}

/** What the environment gives, over what was remembered; an empty value resets. Throws if any is invalid. */
export function mergeSettings(remembered: Settings, environment: Environment): Settings {
  const given = rememberedNames.map((name) => [name, environment[name] ?? remembered[name] ?? ""] as const);
  const settings = Object.fromEntries(given.filter(([, value]) => value !== ""));
  readHomeSettings(settings);
  readTunableSettings(settings);
  return settings;
}

export function tunableSettings(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => tunableNames.includes(name)));
}

export function unknownSettings(environment: Environment): FieldIssue[] {
  const problem = "This is not a setting of airfield up, and is ignored.";
  return misnamedSettings(Object.keys(environment), rememberedNames, problem);
}
