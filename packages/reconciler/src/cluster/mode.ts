import { sleepsNow } from "@airfield/domain";
import type { Facts } from "./facts.ts";
import { isAbandoned } from "./specs.ts";

export type Mode = "deleting" | "empty" | "suspended" | "asleep" | "switching" | "abandoned" | "awake";

/** The first that applies. So a suspension outranks sleep, and nothing that wakes a cluster starts a suspended one. */
export function modeOf({ cluster, placement }: Pick<Facts, "cluster" | "placement">): Mode {
  const { transfer } = cluster;
  if (cluster.deletionRequestedAt !== null) return "deleting";
  if (transfer?.kind === "clone" && transfer.phase !== "starting" && transfer.phase !== "succeeded") return "empty";
  if (cluster.suspension) return "suspended";
  if (sleepsNow(cluster)) return "asleep";
  const switchingBack = transfer?.phase === "reverting" && placement?.id === transfer.targetPlacementId;
  if (transfer?.phase === "switching" || switchingBack) return "switching";
  return isAbandoned(cluster) ? "abandoned" : "awake";
}
