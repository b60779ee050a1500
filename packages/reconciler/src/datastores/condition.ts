import type { PlacementRecord } from "@airfield/db";
import { type ConditionReport, describeCause } from "@airfield/domain";

export const dataLossReasons: readonly string[] = ["DatastoreLost", "DatastoreReplaced"];

export function wasReplaced({ incarnation }: PlacementRecord, current: string | null): boolean {
  return incarnation !== null && current !== null && incarnation !== current;
}

/** Why the placement's data is gone for good, if it is. */
export function dataLoss(
  placement: PlacementRecord,
  incarnation = placement.datastore.health.incarnation,
): string | undefined {
  const { name, state } = placement.datastore;
  if (state === "lost") return `Datastore ${name} is lost.`;
  if (wasReplaced(placement, incarnation))
    return `Datastore ${name} was wiped or replaced, and no longer has the data.`;
  return undefined;
}

/** From the stored health, so it dials nothing and its text is stable. */
export function datastoreCondition(placement: PlacementRecord): ConditionReport {
  const { name, state, health } = placement.datastore;
  const type = "DatastoreReady";
  const notReady = (reason: string, message: string): ConditionReport => ({ type, status: "False", reason, message });
  if (state === "lost")
    return notReady("DatastoreLost", `An operator declared datastore ${name} lost. Restore the cluster from a backup.`);
  if (wasReplaced(placement, health.incarnation)) {
    return notReady(
      "DatastoreReplaced",
      `Datastore ${name} was wiped or replaced, and no longer has this cluster's data.`,
    );
  }
  if (health.cause !== null) return notReady(`Datastore${health.cause.code}`, describeCause(name, health.cause));
  return { type, status: "True", reason: "Healthy", message: `Datastore ${name} is healthy.` };
}
