import { keyName, pageInput } from "@airfield/domain";
import { z } from "zod";

export const paging = z.strictObject(pageInput.shape);

export const linkToken = z.string().min(1).max(128).describe("The part of the link after #");

export const keyFields = {
  name: keyName,
  expiresIn: z
    .string()
    .max(32)
    .default("90d")
    .describe('A duration, or "never". No later than the calling key expires'),
};

export const keyRef = z.string().min(1).max(64).describe("The id, or a name that only one has");

export const takeOver = z
  .array(z.string().min(1).max(64))
  .max(5000)
  .default([])
  .describe('What the caller keeps working: ids from the preview, or "all". The rest ends');
