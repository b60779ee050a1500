import { mebibyte, parseSize } from "@airfield/domain";
import { z } from "zod";
import { duration } from "./values.ts";

const hint = "Use a size of at least 1MiB, such as 512MiB or 2GiB";

function bytesOf(text: string, context: z.RefinementCtx, advice: string): number {
  const bytes = parseSize(text);
  if (bytes !== undefined && bytes >= mebibyte) return bytes;
  context.addIssue({ code: "custom", message: `${JSON.stringify(text)} is not accepted. ${advice}.` });
  return z.NEVER;
}

/** A size such as `2GiB`, read as bytes. */
export function size(fallback: string): z.ZodType<number, string | undefined> {
  return z
    .string()
    .default(fallback)
    .transform((text, context) => bytesOf(text, context, hint));
}

export const storageSettings = {
  AIRFIELD_CLUSTER_STORAGE_LIMIT: size("1GiB").describe("For each cluster; at least `1MiB`"),
  AIRFIELD_DEFRAGMENT_ABOVE: z
    .string()
    .default("256MiB")
    .transform((text, context) => (text === "never" ? null : bytesOf(text, context, `${hint}, or never`)))
    .describe("The least free space that starts a run, or `never`"),
  AIRFIELD_DEFRAGMENT_CHECK_INTERVAL: duration("1m").describe("How often that is checked"),
};
