import { z } from "zod";
import { planView } from "./plan.ts";

export const suspensionSource = z.enum(["operator", "billing"]);
export type SuspensionSource = z.infer<typeof suspensionSource>;

export const suspension = z.object({
  since: z.iso.datetime(),
  reason: z.string(),
  sources: z.array(suspensionSource).describe("It lasts until each of these is lifted"),
});
export type Suspension = z.infer<typeof suspension>;

export const quotaUse = z.object({ clusters: z.int(), replicas: z.int(), storageBytes: z.int() });
export type QuotaUse = z.infer<typeof quotaUse>;

export const accountView = z.object({
  id: z.string().describe("The organisation's id"),
  name: z.string(),
  plan: planView.nullable().describe("Without a plan there are no limits and no prices"),
  used: quotaUse,
  suspension: suspension.nullable(),
});
export type AccountView = z.infer<typeof accountView>;

export const operatorAccountView = accountView.extend({
  deleted: z.boolean(),
  stripe: z.object({ customerId: z.string(), unsentReports: z.int(), lastError: z.string().nullable() }).nullable(),
});
export type OperatorAccountView = z.infer<typeof operatorAccountView>;

/** What a payment provider says about one invoice. */
export interface PaymentNotice {
  customerId: string;
  invoiceId: string;
  /** As the customer knows it. */
  invoiceName: string;
  settled: boolean;
}
