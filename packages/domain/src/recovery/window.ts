import { z } from "zod";
import { diagnosis } from "./diagnosis.ts";

export const recoveryLimits = { defaultSeconds: 1800, maxSeconds: 86_400, namespaces: 32 } as const;

export const windowEnding = z.enum(["answered", "expired", "closed"]);
export type WindowEnding = z.infer<typeof windowEnding>;

export const windowEndingTitles: Record<WindowEnding, string> = {
  answered: "The webhooks answer again",
  expired: "Time was up",
  closed: "Closed by hand",
};

export const recoveryWindow = z.object({
  id: z.string(),
  state: z.enum(["opening", "open", "closing", "closed"]),
  openedBy: z.string(),
  automatic: z.boolean(),
  extraNamespaces: z.array(z.string()).describe("As asked for"),
  namespaces: z.array(z.string()).describe("Where controllers and the scheduler bypass the webhooks"),
  bypassed: z.array(z.string()).describe("The webhooks, as configuration/name"),
  openedAt: z.iso.datetime(),
  expiresAt: z.iso.datetime(),
  closedAt: z.iso.datetime().nullable(),
  ending: windowEnding.nullable(),
});
export type RecoveryWindow = z.infer<typeof recoveryWindow>;

export const recoveryView = diagnosis.extend({
  automatic: z.boolean().describe("Whether a window opens by itself"),
  window: recoveryWindow.nullable().describe("The one that is not closed yet"),
  history: z.array(recoveryWindow).describe("The last ten closed ones, newest first"),
});
export type RecoveryView = z.infer<typeof recoveryView>;
