import { z } from "zod";

export const condition = z.object({
  type: z.string(),
  status: z.enum(["True", "False", "Unknown"]),
  reason: z.string(),
  message: z.string(),
  lastTransitionTime: z.iso.datetime(),
});
export type Condition = z.infer<typeof condition>;
export type ConditionReport = Omit<Condition, "lastTransitionTime">;

/** A condition keeps its time for as long as it keeps its status. */
export function stampConditions(before: readonly Condition[], reports: ConditionReport[], now: Date): Condition[] {
  return reports.map((report) => {
    const same = before.find(({ type, status }) => type === report.type && status === report.status);
    return { ...report, lastTransitionTime: same?.lastTransitionTime ?? now.toISOString() };
  });
}

export const staleReason = "Stale";

/** Whether no worker has been keeping this status up to date. */
export function isStale({ conditions }: { conditions: readonly Condition[] }): boolean {
  return conditions.some(({ type, reason }) => type === "Ready" && reason === staleReason);
}
