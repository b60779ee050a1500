import { emailAddress } from "@airfield/domain";
import { z } from "zod";
import { addressRanges, count, duration } from "./values.ts";

const signUp = z.enum(["closed", "open"]);

const issuer = z
  .string()
  .refine(
    (text) => URL.canParse(text) && /^(https:\/\/|http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/|$))/.test(text),
    "Use an https:// address; http:// is only for loopback.",
  );

export const identitySettings = {
  AIRFIELD_OPERATOR_EMAIL: emailAddress
    .optional()
    .describe("`operator@airfield.localhost` by default; a change renames the account"),
  AIRFIELD_SIGN_UP: signUp.default("closed").describe("`open` lets anyone make an account"),
  AIRFIELD_ORG_CREATION: z
    .enum(["operators", "anyone"])
    .optional()
    .describe("`operators` or `anyone`; by default the latter where sign-up is open"),
  AIRFIELD_ORGS_PER_PERSON: count(5).describe("Who owns this many cannot create another, operators excepted"),
  AIRFIELD_SESSION_LIFETIME: duration("7d").describe("From sign-in; use does not extend it"),
  AIRFIELD_INVITATION_LIFETIME: duration("7d").describe("How long an invitation works"),
  AIRFIELD_PASSWORD_LINK_LIFETIME: duration("1h").describe("How long a password link works"),
  AIRFIELD_API_RATE_LIMIT: count(12_000).describe("Calls a minute for each person, key or anonymous address"),
  AIRFIELD_SIGN_IN_RATE_LIMIT: count(10).describe(
    "Failures a minute for one account from one address; ten times that for either alone",
  ),
  AIRFIELD_TRUSTED_PROXIES: addressRanges.describe("Ranges, with commas, whose `X-Forwarded-For` is believed"),
  AIRFIELD_SMTP_URL: z
    .string()
    .refine((text) => /^smtps?:\/\//.test(text) && URL.canParse(text), "Use smtp://HOST:PORT or smtps://HOST:PORT.")
    .optional()
    .describe("`smtp://user:password@host:587` or `smtps://…`; TLS is required off loopback"),
  AIRFIELD_MAIL_FROM: emailAddress.optional().describe("The sender's address; needed with SMTP"),
  AIRFIELD_OIDC_ISSUER: issuer.optional().describe("The single sign-on provider"),
  AIRFIELD_OIDC_CLIENT_ID: z.string().optional().describe("Needed with the issuer"),
  AIRFIELD_OIDC_CLIENT_SECRET: z.string().optional().describe("The client's secret, if it has one"),
  AIRFIELD_OIDC_NAME: z
    .string()
    .max(40)
    .default("single sign-on")
    .describe("Follows “Continue with” on the sign-in page"),
  AIRFIELD_OIDC_TRUSTED_DOMAINS: z
    .string()
    .default("")
    .transform((text) => text.split(",").flatMap((domain) => domain.trim().toLowerCase() || []))
    .pipe(z.array(z.string().regex(z.regexes.domain, "Use domains such as example.test, with commas.")))
    .describe("Domains, with commas, whose addresses count as verified where the provider does not say"),
  AIRFIELD_OIDC_TENANT: z
    .string()
    .trim()
    .optional()
    .describe("The one tenant that those domains are trusted from: its `tid`, or its issuer where there is none"),
  AIRFIELD_OIDC_SIGN_UP: signUp
    .optional()
    .describe("`open` gives the provider's users accounts; by default as `AIRFIELD_SIGN_UP`"),
};

const needs = [
  ["AIRFIELD_SMTP_URL", "AIRFIELD_MAIL_FROM"],
  ["AIRFIELD_OIDC_ISSUER", "AIRFIELD_OIDC_CLIENT_ID"],
  ["AIRFIELD_OIDC_CLIENT_ID", "AIRFIELD_OIDC_ISSUER"],
  ["AIRFIELD_OIDC_CLIENT_SECRET", "AIRFIELD_OIDC_ISSUER"],
  ["AIRFIELD_OIDC_TRUSTED_DOMAINS", "AIRFIELD_OIDC_TENANT"],
  ["AIRFIELD_OIDC_TENANT", "AIRFIELD_OIDC_TRUSTED_DOMAINS"],
  ["AIRFIELD_OIDC_TENANT", "AIRFIELD_OIDC_ISSUER"],
] as const;

/** Settings that mean nothing without another one. */
export function incompleteIdentitySettings(
  environment: Record<string, string | undefined>,
): { field: string; message: string }[] {
  return needs
    .filter(([given, needed]) => environment[given] && !environment[needed])
    .map(([given, needed]) => ({ field: needed, message: `It is not set, and ${given} needs it.` }));
}
