import type { InventoryEntry } from "@airfield/db";
import { inLanes } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { failureOf } from "../failure.ts";
import type { ObjectSet } from "../sets.ts";
import { Judge, type Verdict } from "./judge.ts";

export interface PlannedRemoval {
  entry: InventoryEntry;
  action: "delete" | "keep" | "handBack" | "forget" | "blocked";
  message: string;
}

function planned(verdict: Verdict): Omit<PlannedRemoval, "entry"> {
  switch (verdict.action) {
    case "keep":
      return { action: "keep", message: `It is left in place, since ${verdict.reason}.` };
    case "handBack":
      return { action: "handBack", message: "Kubernetes made it, so only the bundle's fields are taken back." };
    case "forget":
      return { action: "forget", message: "" };
    case "freeClaims":
      return { action: "delete", message: "Its claims are kept." };
    default:
      return { action: "delete", message: "" };
  }
}

/** What removal would do with the entries that `enterLeaving` gave. It writes nothing. */
export async function previewRemoval(
  ctx: ApplyContext,
  set: ObjectSet,
  leaving: readonly InventoryEntry[],
): Promise<PlannedRemoval[]> {
  const judge = new Judge(ctx, set, await ctx.clients.of(set), leaving);
  const plan: PlannedRemoval[] = [];
  await inLanes(leaving, async (entry) => {
    try {
      plan.push({ entry, ...planned(await judge.verdict(entry, await judge.locator.find(entry))) });
    } catch (error) {
      if (!(error instanceof KubernetesError) || error.reason === "Unreachable") throw error;
      plan.push({ entry, action: "blocked", message: failureOf(error, { kind: entry.kind }).message });
    }
  });
  return plan.sort((left, right) => (left.entry.key < right.entry.key ? -1 : 1));
}
