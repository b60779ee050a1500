import { type AccountView, minorOf, whyNoClusterFits } from "@airfield/domain";

/** Newest first. */
export function versionsOnPlan(versions: readonly string[], account: AccountView | undefined): string[] {
  const included = account?.plan?.limits.versions;
  return versions
    .filter((version) => included?.includes(minorOf(version)) ?? true)
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
}

export function whyNoCreate({ name, plan, used, suspension }: AccountView): string | undefined {
  if (suspension) return `Nothing can be created while ${name} is suspended.`;
  return plan ? whyNoClusterFits(plan, used)?.message : undefined;
}
