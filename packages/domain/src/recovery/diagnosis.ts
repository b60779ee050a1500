import { z } from "zod";

export const webhookKind = z.enum(["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"]);
export type WebhookKind = z.infer<typeof webhookKind>;

export const webhookHealth = z.object({
  kind: webhookKind,
  configuration: z.string(),
  name: z.string(),
  state: z.enum(["answering", "unreachable", "unknown"]).describe("Unknown until the API server has called it"),
  cause: z.string().describe("Why it is unreachable"),
  failsClosed: z.boolean(),
  blocks: z.string().describe("The requests that its rules match"),
  concernsNodes: z.boolean().describe("Whether those include what a node needs to join and run pods"),
});
export type WebhookHealth = z.infer<typeof webhookHealth>;

export const unavailableApiService = z.object({ name: z.string(), cause: z.string(), blocks: z.string() });
export type UnavailableApiService = z.infer<typeof unavailableApiService>;

export const diagnosis = z.object({
  webhooks: z.array(webhookHealth),
  apiServices: z.array(unavailableApiService).describe("Only those that are unavailable"),
});
export type Diagnosis = z.infer<typeof diagnosis>;

export function keepsNodesOut({ state, failsClosed, concernsNodes }: WebhookHealth): boolean {
  return state === "unreachable" && failsClosed && concernsNodes;
}
