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
  AIRFIELD_OPERATOR_EMAIL: emailAddress.optional(),
  AIRFIELD_SIGN_UP: signUp.default("closed"),
  /** Left out, it is `anyone` where sign-up is open. */
  AIRFIELD_ORG_CREATION: z.enum(["operators", "anyone"]).optional(),
  AIRFIELD_ORGS_PER_PERSON: count(5),
  AIRFIELD_SESSION_LIFETIME: duration("7d"),
  AIRFIELD_INVITATION_LIFETIME: duration("7d"),
  AIRFIELD_PASSWORD_LINK_LIFETIME: duration("1h"),
  AIRFIELD_API_RATE_LIMIT: count(12_000),
  AIRFIELD_SIGN_IN_RATE_LIMIT: count(10),
  AIRFIELD_TRUSTED_PROXIES: addressRanges,
  AIRFIELD_SMTP_URL: z
    .string()
    .refine((text) => /^smtps?:\/\//.test(text) && URL.canParse(text), "Use smtp://HOST:PORT or smtps://HOST:PORT.")
    .optional(),
  AIRFIELD_MAIL_FROM: emailAddress.optional(),
  AIRFIELD_OIDC_ISSUER: issuer.optional(),
  AIRFIELD_OIDC_CLIENT_ID: z.string().optional(),
  AIRFIELD_OIDC_CLIENT_SECRET: z.string().optional(),
  AIRFIELD_OIDC_NAME: z.string().max(40).default("single sign-on"),
  /** Left out, it follows AIRFIELD_SIGN_UP. */
  AIRFIELD_OIDC_SIGN_UP: signUp.optional(),
};

const needs = [
  ["AIRFIELD_SMTP_URL", "AIRFIELD_MAIL_FROM"],
  ["AIRFIELD_OIDC_ISSUER", "AIRFIELD_OIDC_CLIENT_ID"],
  ["AIRFIELD_OIDC_CLIENT_ID", "AIRFIELD_OIDC_ISSUER"],
  ["AIRFIELD_OIDC_CLIENT_SECRET", "AIRFIELD_OIDC_ISSUER"],
] as const;

/** Settings that mean nothing without another one. */
export function incompleteIdentitySettings(
  environment: Record<string, string | undefined>,
): { field: string; message: string }[] {
  return needs
    .filter(([given, needed]) => environment[given] && !environment[needed])
    .map(([given, needed]) => ({ field: needed, message: `It is not set, and ${given} needs it.` }));
}
