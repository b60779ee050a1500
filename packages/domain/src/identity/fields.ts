import { z } from "zod";

export const emailAddress = z
  .string()
  .trim()
  .max(254)
  .toLowerCase()
  .regex(z.regexes.email, "Use an email address such as name@example.test.");

export const organizationName = z
  .string()
  .regex(
    /^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$/,
    "Use 1 to 40 lower-case letters, digits and hyphens, starting and ending with a letter or digit.",
  );

export const personName = z
  .string()
  .trim()
  .min(1, "Give a name.")
  .max(100)
  .refine((text) => !/\p{Cc}/u.test(text), "Use one line without control characters.");

// A key's name becomes its user name inside clusters, as `apikey:NAME`.
export const keyName = z
  .string()
  .regex(
    /^[A-Za-z0-9]([\w .@-]{0,48}[A-Za-z0-9])?$/,
    "Use 1 to 50 letters, digits, spaces and . _ @ -, starting and ending with a letter or digit.",
  );

export const passwordLength = { min: 12, max: 128 } as const;

export const newPassword = z
  .string()
  .min(passwordLength.min, `Use at least ${passwordLength.min} characters. A few unrelated words work well.`)
  .max(passwordLength.max, `Use at most ${passwordLength.max} characters.`);

/** Where to go after signing in. Browsers read `//host` and `/\host` as another site, and drop tabs and line ends. */
export const portalPath = z
  .string()
  .max(1024)
  .regex(/^(?!.*\\)(?![^?]*\/\/)\/[!-~]*$/, "Use a path of this portal.");
