import type { RegionRecord } from "@airfield/db";
import { type ConditionReport, capabilitiesOf, describeRegionCause } from "@airfield/domain";

/** From the stored health, so it dials nothing and its text is stable. */
export function regionCondition({ name, access, state, health }: RegionRecord): ConditionReport[] {
  const type = "RegionReady";
  if (state === "lost") {
    return [{ type, status: "False", reason: "RegionLost", message: `An operator declared region ${name} lost.` }];
  }
  if (capabilitiesOf({ access }).reportsOwnErrors) return [];
  if (health.cause === null)
    return [{ type, status: "True", reason: "Healthy", message: `Region ${name} is healthy.` }];
  const message = `${describeRegionCause(name, health.cause)} The control plane may still be serving, but changes wait.`;
  return [{ type, status: "False", reason: `Region${health.cause.code}`, message }];
}
