import {
  componentTitles,
  type Observation,
  type Rendering,
  rotationTitles,
  specChanges,
  upgradeHasBegun,
} from "@airfield/domain";
import { blocked, type Holdup } from "../../engine/step.ts";
import type { Vault } from "../../tenant/vault.ts";
import type { ClusterContext } from "../context.ts";
import { type Budget, budgetFor, budgetLimit, budgetRemedy } from "./budget.ts";

function causeOfRestart({ cluster, facts, now }: ClusterContext, vault: Vault): string {
  const { spec, lastGoodSpec, generation, status, rotation } = cluster;
  if (status.failedGeneration === generation) return "The last settings that worked are being restored.";
  if (upgradeHasBegun(cluster) && cluster.upgrade?.to !== spec.version) return "The upgrade was taken back.";
  const changes = status.observedGeneration < generation && lastGoodSpec ? specChanges(lastGoodSpec, spec) : [];
  if (changes.length > 0) return `${changes.map(({ field }) => field).join(", ")} changed.`;
  if (facts.revocations.pending.some(({ cutAt }) => cutAt)) return "Revoked access may have connections open.";
  if (rotation) return `The rotation of ${rotationTitles[rotation.target]} reached the stage "${rotation.stage}".`;
  if (vault.records.some(({ issuedAt }) => issuedAt >= now))
    return "A certificate that is only read at start was renewed.";
  return "The running configuration differed from the stored one.";
}

/**
 * Records why the rendering replaces running components, and gives the budget to charge once the runtime has taken it:
 * a failed attempt restarts nothing. Where the restarts have become a loop, it gives the refusal.
 */
export async function accountForRestarts(
  ctx: ClusterContext,
  vault: Vault,
  rendering: Rendering,
  running: Observation,
): Promise<{ budget?: Budget; refusal?: Holdup }> {
  const components = rendering.processes.flatMap(({ component, revision }) =>
    running.components.some((each) => each.component === component && each.revision !== revision) ? component : [],
  );
  if (components.length === 0) return {};

  const titles = components.map((component) => componentTitles[component]).join(" and the ");
  const inputs = [
    vault.records.map(({ id, slot }) => [id, slot]),
    ctx.cluster.status.failedGeneration,
    rendering.resources,
    ctx.facts.revocations.cutAt,
  ];
  const budget = budgetFor(ctx, "restart", inputs);
  if (await budget.spent()) {
    const fields = components.map((component) => `"${component}.revision"`).join(", ");
    const cause = `The ${titles} restarted ${budgetLimit} times with no change of settings or keys, and ${fields} keeps differing.`;
    return { refusal: blocked("RestartBudgetSpent", cause, budgetRemedy) };
  }
  const announcements = budgetFor(ctx, "announcement", inputs);
  if ((await announcements.used()) > (await budget.used())) return { budget };

  const reason = causeOfRestart(ctx, vault);
  await ctx.commit("record a restart", async (tx) => {
    await announcements.charge(tx);
    const message = `Replacing the ${titles}. ${reason}`;
    await tx.events.appendForCluster(ctx.cluster, "cluster.components_restarted", message, { components, reason });
  });
  return { budget };
}
