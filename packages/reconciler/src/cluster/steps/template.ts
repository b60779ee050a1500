import { probeTemplateRevision } from "@airfield/controlplane";
import type { Observation, Rendering } from "@airfield/domain";
import type { ClusterContext } from "../context.ts";

/** Moves a cluster off a template that must not start again, once that costs it no restart. Says whether it has. */
export async function leaveRetiredTemplate(
  ctx: ClusterContext,
  rendering: Rendering,
  seen: Observation | undefined,
): Promise<boolean> {
  const { id, templateRevision } = ctx.cluster;
  if (templateRevision >= probeTemplateRevision) return false;
  const wanted = rendering.processes.find(({ component }) => component === "apiServer");
  const running = seen?.components.find(({ component }) => component === "apiServer");
  // A rollout that is taken back returns to the servers that it has not replaced yet.
  const needsNoStart = running?.revision === wanted?.revision || seen?.formerServers;
  if (wanted && running && needsNoStart && running.ready >= wanted.replicas) return false;
  await ctx.commit("take a newer template", (tx) =>
    tx.clusters.update(id, { templateRevision: probeTemplateRevision }),
  );
  return true;
}
