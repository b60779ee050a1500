import type { InventoryEntry } from "@airfield/db";
import { type ChangeAction, inLanes } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import type { ApplyContext } from "../context.ts";
import { failureOf } from "../failure.ts";
import { giveUpLeftovers } from "../helm-hooks/leftovers.ts";
import { type PlannedRemoval, previewRemoval } from "../removal/plan.ts";
import { enterLeaving } from "../removal/remove.ts";
import type { ObjectSet } from "../sets.ts";
import { noteRefusal } from "../tasks.ts";
import type { Findings } from "./findings.ts";

const actions = { delete: "delete", keep: "keep", handBack: "change", blocked: "refuse" } as const satisfies Record<
  Exclude<PlannedRemoval["action"], "forget">,
  ChangeAction
>;

/** The pruner decides what it asks for. Whether the cluster allows that, only the cluster knows. */
async function tryDeletion(ctx: ApplyContext, set: ObjectSet, planned: PlannedRemoval): Promise<void> {
  const { entry } = planned;
  try {
    await ctx.beforeDryRun(entry);
    await (await ctx.clients.of(set)).delete({ ...entry, namespace: entry.namespace ?? "default" }, { dryRun: true });
  } catch (error) {
    if (!(error instanceof KubernetesError) || error.reason === "Unreachable") throw error;
    noteRefusal(ctx, entry, error);
    Object.assign(planned, {
      action: "blocked",
      message: `It could not be deleted: ${failureOf(error, { kind: entry.kind }).message}`,
    });
  }
}

function leavingWithLeftovers(ctx: ApplyContext, set: ObjectSet, findings: Findings): InventoryEntry[] {
  if (set.bundle?.attached === false) {
    const made = ctx.ledger.all().filter((entry) => entry.set === set.name && entry.helmHook);
    giveUpLeftovers(ctx, set);
    for (const entry of made.filter((each) => !ctx.ledger.find(each))) {
      findings.add("keep", entry, { message: "It is left in place, since a Helm hook made it." });
    }
  }
  return enterLeaving(ctx, set).map(({ entry }) => entry);
}

/** What would become of the objects that the set no longer has. */
export async function planLeaving(ctx: ApplyContext, set: ObjectSet, findings: Findings): Promise<PlannedRemoval[]> {
  const leaving = leavingWithLeftovers(ctx, set, findings);
  const plan = await previewRemoval(ctx, set, leaving);
  // A policy or a webhook that would object may be gone by then.
  const guarded = leaving.some(({ apiVersion }) => apiVersion.startsWith("admissionregistration."));
  await inLanes(plan, async (planned) => {
    if (planned.action === "delete" && !guarded && !findings.isLate) await tryDeletion(ctx, set, planned);
  });
  return plan;
}

/** It comes after the set's other objects. Those that are gone already are not named. */
export function enterPlan(set: ObjectSet, plan: readonly PlannedRemoval[], findings: Findings): void {
  const postponed = set.bundle?.attached && findings.hasRefusal;
  for (const { entry, action, message } of plan) {
    if (action === "forget") continue;
    const wait = postponed && action !== "blocked" ? "Only once every object of this revision has applied." : "";
    findings.add(actions[action], entry, { message: [message, wait].filter(Boolean).join(" ") });
  }
}
