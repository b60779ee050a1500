import type { SetHealth } from "@airfield/db";
import type { HealthState } from "@airfield/domain";

/** A set that flaps gives one pair of events in this time. */
const quietMs = 15 * 60_000;

type Announced = SetHealth["announced"];

/** What the events have said of a set, once its present state has had its turn. A set starts out as healthy. */
export function announcedAfter(before: Announced, state: HealthState, now: Date): Announced {
  if (before?.state === "unhealthy") return state === "healthy" ? { ...before, state } : before;
  const quiet = before !== null && now.getTime() - Date.parse(before.unhealthyAt) < quietMs;
  return state === "unhealthy" && !quiet ? { state, unhealthyAt: now.toISOString() } : before;
}
