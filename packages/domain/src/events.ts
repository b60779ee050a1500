import { z } from "zod";

export const platformEvent = z.object({
  id: z.string(),
  type: z.string().describe("Such as cluster.created or cluster.ready"),
  sequence: z.number().int().describe("Counts an organisation's events from 1, with no gaps"),
  timestamp: z.iso.datetime(),
  data: z
    .looseObject({ organizationId: z.string(), message: z.string(), clusterId: z.string().optional() })
    .describe("`message` is a sentence for people; further fields depend on the type"),
});
export type PlatformEvent = z.infer<typeof platformEvent>;

export type JsonValue = string | number | boolean | null | JsonValue[] | { [key: string]: JsonValue };
export type JsonObject = { [key: string]: JsonValue };

/** What Postgres announces when a row changes. It carries no content: listeners read the row. */
export interface Change {
  /** The table, or `resync` when announcements may have been missed. */
  kind: string;
  id: string | null;
  organizationId: string | null;
}
