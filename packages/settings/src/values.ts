import { durationHint, formatDuration, parseDuration } from "@airfield/domain";
import { z } from "zod";

/** A duration such as `90s`, read as seconds. */
export function duration(fallback: string, minimumSeconds = 1): z.ZodType<number, string | undefined> {
  return z
    .string()
    .default(fallback)
    .transform((text, context) => {
      const seconds = parseDuration(text);
      if (seconds !== undefined && seconds >= minimumSeconds) return seconds;
      const message = seconds === undefined ? durationHint : `Use at least ${formatDuration(minimumSeconds)}.`;
      context.addIssue({ code: "custom", message: `${JSON.stringify(text)} is not accepted. ${message}` });
      return z.NEVER;
    });
}

export function count(fallback: number, minimum = 1): z.ZodType<number, string | undefined> {
  return z
    .string()
    .default(String(fallback))
    .refine((text) => /^\d{1,9}$/.test(text) && Number(text) >= minimum, `Use a whole number, at least ${minimum}.`)
    .transform(Number);
}

export const required = z.string({ error: "It is not set." });

function isOrigin(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && ["http:", "https:"].includes(url.protocol) && url.href === `${url.origin}/`;
}

export const webOrigin = required
  .refine(isOrigin, "Use an http or https address without a path, such as https://airfield.example.test.")
  .transform((text) => new URL(text).origin);

export const addressRanges = z
  .string()
  .default("")
  .transform((text) => text.split(",").flatMap((range) => range.trim() || []))
  .pipe(z.array(z.union([z.cidrv4(), z.cidrv6()], "Use ranges such as 10.0.0.0/8 or 127.0.0.1/32, with commas.")));
