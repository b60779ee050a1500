import { z } from "zod";

/** In the order in which they are removed. */
export const orphanKinds = ["route", "processes", "user", "role", "prefix"] as const;
export const orphanKind = z.enum(orphanKinds);
export type OrphanKind = z.infer<typeof orphanKind>;

export const orphanKindTitles: Record<OrphanKind, string> = {
  route: "Route",
  processes: "Processes and files",
  user: "etcd user",
  role: "etcd role",
  prefix: "Data",
};

export const orphanState = z.enum(["open", "retained", "reaped", "writtenOff"]);
export type OrphanState = z.infer<typeof orphanState>;

export const leftover = z.object({
  kind: orphanKind,
  name: z.string().describe("The prefix, user or role; the cluster's id for a route or processes"),
  datastore: z.object({ id: z.string(), name: z.string() }).nullable().describe("Null for what is in a region"),
  region: z.object({ id: z.string(), name: z.string() }).nullable().describe("Null for what is in a datastore"),
  retained: z.boolean().describe("Kept on purpose, and never reaped"),
});
export type Leftover = z.infer<typeof leftover>;

export const orphanView = leftover.omit({ retained: true }).extend({
  id: z.string(),
  state: orphanState,
  clusterId: z.string().nullable().describe("Null for what a scan found"),
  clusterName: z.string().nullable(),
  org: z.string().nullable(),
  reason: z.string(),
  createdBy: z.string(),
  createdAt: z.iso.datetime(),
  holdsKey: z.boolean().describe("Whether the sealed key that decrypts the data is kept with it"),
  waitingFor: z.string().nullable().describe("Why an open one is still there"),
  attempts: z.number().int(),
  closedAt: z.iso.datetime().nullable(),
  closingNote: z.string().nullable(),
});
export type OrphanView = z.infer<typeof orphanView>;
