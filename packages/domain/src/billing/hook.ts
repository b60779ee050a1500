import { z } from "zod";

export const hookRetrySeconds = 3 * 86_400;

function urlFlaw(text: string): string | undefined {
  const url = URL.parse(text);
  if (url === null || !/^https?:\/\/\S+$/i.test(text))
    return "Use an address such as https://billing.example.test/hooks.";
  if (url.username || url.password) return "Leave out the user and password: the signature proves who is calling.";
  if (text.includes("#")) return "Leave out the part from #, which is never sent.";
  return url.port === "0" ? "Use a port from 1 to 65535." : undefined;
}

export const hookUrl = z
  .string()
  .max(2000)
  .superRefine((text, context) => {
    const message = urlFlaw(text);
    if (message !== undefined) context.addIssue({ code: "custom", message });
  });

/** What a hook is called in logs and lists of access. Receivers often keep a token in the path or the query. */
export function hookName(url: string): string {
  return new URL(url).origin;
}

export const hookView = z.object({
  id: z.string(),
  url: z.string(),
  description: z.string(),
  createdBy: z.string().nullable().describe("Who made it or took it over. It ends with their access"),
  createdAt: z.iso.datetime(),
  previousSecretEndsAt: z.iso.datetime().nullable().describe("Until then the secret before also signs"),
  disabledAt: z.iso
    .datetime()
    .nullable()
    .describe("When its receiver answered 410 Gone. A test or a replay resumes it"),
  failures: z.int().describe("Failed attempts in a row"),
  pending: z.int().describe("Events still to deliver"),
});
export type HookView = z.infer<typeof hookView>;

export const hookWithSecret = hookView.extend({
  secret: z.string().describe("Shown only this once"),
  warnings: z.array(z.string()),
});
export type HookWithSecret = z.infer<typeof hookWithSecret>;

export const deliveryState = z.enum(["pending", "delivered", "failed"]);
export type DeliveryState = z.infer<typeof deliveryState>;

export const deliveryAttempt = z.object({
  startedAt: z.iso.datetime(),
  durationMs: z.int(),
  status: z.int().nullable().describe("The HTTP status, if an answer came"),
  error: z.string().nullable().describe("Null when it was delivered"),
  response: z.string().describe("The first KiB of the answer"),
});
export type DeliveryAttempt = z.infer<typeof deliveryAttempt>;

export const deliveryView = z.object({
  id: z.string(),
  eventId: z.string(),
  type: z.string(),
  sequence: z.int(),
  state: deliveryState,
  createdAt: z.iso.datetime(),
  nextAttemptAt: z.iso.datetime().nullable(),
  attempts: z.array(deliveryAttempt).describe("Newest first"),
});
export type DeliveryView = z.infer<typeof deliveryView>;

export function hookSecretContext(hookId: string): string {
  return `hook/${hookId}/secret`;
}
