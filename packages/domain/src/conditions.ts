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
