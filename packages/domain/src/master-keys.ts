import { z } from "zod";

export const masterKeysView = z.object({
  rotation: z
    .object({
      stage: z.enum(["distributing", "resealing"]),
      message: z.string(),
    })
    .nullable()
    .describe("Null unless a rotation is under way"),
  keys: z
    .array(
      z.object({
        label: z.string().describe("The version, and a digest of the public half"),
        state: z.enum(["next", "current", "former"]),
        values: z.int().describe("How many values in Postgres it seals"),
        activatedAt: z.iso.datetime().nullable(),
      }),
    )
    .describe("The newest first"),
  warnings: z.array(z.string()),
});
export type MasterKeysView = z.infer<typeof masterKeysView>;
