import { z } from "zod";
import type { FieldIssue } from "../errors.ts";
import { resourceVersion } from "../resource-version.ts";
import { type PlanView, planView } from "./plan.ts";
import { mebibyte } from "./usage.ts";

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

export const largerPlan = "or ask the operator for a larger plan.";

/** Why not even the smallest cluster can be added, if so. */
export function whyNoClusterFits({ name, limits }: PlanView, used: QuotaUse): FieldIssue | undefined {
  const { clusters, storageBytes, replicas } = limits;
  const full = (quota: string, most: string | number, inUse: string | number, remedy: string): string =>
    `The ${quota} quota of plan ${name} is ${most}, with ${inUse} in use. ${remedy}, ${largerPlan}`;
  const size = (bytes: number): string => `${Math.ceil(bytes / mebibyte)} MiB`;
  if (clusters !== null && used.clusters >= clusters) {
    return { field: "", message: full("cluster", clusters, used.clusters, "Delete a cluster") };
  }
  if (storageBytes !== null && used.storageBytes >= storageBytes) {
    return { field: "", message: full("storage", size(storageBytes), size(used.storageBytes), "Delete some data") };
  }
  if (replicas === null || used.replicas < replicas) return undefined;
  const remedy = used.replicas > used.clusters ? "Give another cluster fewer" : "Delete a cluster";
  return { field: "spec.replicas", message: full("replica", replicas, used.replicas, remedy) };
}

export const accountView = z.object({
  id: z.string().describe("The organisation's id"),
  name: z.string(),
  plan: planView.nullable().describe("Without a plan there are no limits and no prices"),
  pricesFrom: z.iso
    .datetime()
    .nullable()
    .describe("Set while the month keeps former prices, for the sake of its currency"),
  used: quotaUse,
  suspension: suspension.nullable(),
  overdue: z
    .object({ invoice: z.string(), suspendAt: z.iso.datetime() })
    .nullable()
    .describe("An invoice in its grace period"),
});
export type AccountView = z.infer<typeof accountView>;

export const operatorAccountView = accountView.extend({
  resourceVersion,
  deleted: z.boolean(),
  stripe: z.object({ customerId: z.string(), unsentReports: z.int(), lastError: z.string().nullable() }).nullable(),
});
export type OperatorAccountView = z.infer<typeof operatorAccountView>;

/** What a payment provider says about one invoice. */
export interface PaymentNotice {
  customerId: string;
  invoiceId: string;
  settled: boolean;
}

/** What it answers when it is asked about one. */
export interface InvoiceStanding {
  customerId: string | undefined;
  /** As the customer knows it. */
  name: string;
  settled: boolean;
  /** Null while it is still being collected, and once it is settled. */
  overdueFrom: Date | null;
}
