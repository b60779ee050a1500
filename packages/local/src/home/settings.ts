import { canonicalName, closestWord, type FieldIssue, isIpAddress, refuseFields, zodIssues } from "@airfield/domain";
import { readTunableSettings, tunableNames } from "@airfield/settings";
import { z } from "zod";
import type { Environment } from "./layout.ts";

export type Settings = Record<string, string>;

function isSingleAddress(text: string): boolean {
  return isIpAddress(text) && !["0.0.0.0", "::"].includes(canonicalName(text));
}

function isOrigin(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && ["http:", "https:"].includes(url.protocol) && url.href === `${url.origin}/`;
}

export const portText = z
  .string()
  .refine((text) => /^[1-9]\d{0,4}$/.test(text) && Number(text) <= 65535, "Use a port from 1 to 65535.")
  .transform(Number);

/** What shapes the home itself. Web and worker get only what follows from these. */
const homeSettings = z.object({
  AIRFIELD_ADDRESS: z
    .string()
    .refine(isSingleAddress, "Use one IP address of this machine, at which clients can reach it.")
    .transform((text) => canonicalName(text))
    .optional(),
  AIRFIELD_ROUTER_PORT: portText.optional(),
  AIRFIELD_PUBLIC_URL: z
    .string()
    .refine(isOrigin, "Use an http or https address without a path, such as https://airfield.example.test.")
    .transform((text) => new URL(text).origin)
    .optional(),
});

const rememberedNames = [...tunableNames, ...Object.keys(homeSettings.shape)];

const commandNames = ["HOME", "URL", "TOKEN", "ORG", "CACHE", "LAUNCHER", "SKIP_BUILD", "CHROMIUM"].map(
  (name) => `AIRFIELD_${name}`,
);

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
  const known = [...rememberedNames, ...commandNames];
  const short = (name: string): string => name.slice("AIRFIELD_".length);
  return Object.keys(environment)
    .filter((name) => name.startsWith("AIRFIELD_") && !known.includes(name))
    .map((field) => {
      // Without the shared prefix, which would make every name look close.
      const closest = closestWord(short(field), known.map(short));
      const advice = closest ? `Did you mean AIRFIELD_${closest}?` : "See Settings in docs/install.md.";
      return { field, message: `This is not a setting of airfield up, and is ignored. ${advice}` };
    });
}
