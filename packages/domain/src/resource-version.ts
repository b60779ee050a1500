import { z } from "zod";

export const resourceVersion = z.string().describe("Differs whenever anything that can be edited does");

export const resourceVersionOption = z
  .string()
  .max(64)
  .optional()
  .describe("As you read it. The change is refused if the object has another by now");

export type Versioned<View> = View & { resourceVersion: string };
