import type { Bundle, Observation } from "@airfield/domain";
import { done, type Step, type StepResult, waiting } from "../../engine/step.ts";
import type { ClusterContext } from "../context.ts";
import { ownEndpoint } from "./own-endpoint.ts";

export function stoppedBundle(clusterId: string, port: number): Bundle {
  return { clusterId, files: [], processes: [], route: { port, hostnames: [], allowedCidrs: [] }, hash: "stopped" };
}

export async function applyStopped(
  ctx: ClusterContext,
  bundle: Bundle,
  seen: Observation | undefined,
): Promise<StepResult> {
  const { runtime } = ctx;
  const applied = seen?.hash === bundle.hash && !seen.applyNeeded;
  // Otherwise an address that was lost would come back as another one.
  if (!applied && runtime.endpoints) await ownEndpoint(ctx, runtime.endpoints);
  const { settled } = applied
    ? seen
    : await ctx.effect("stop the control plane", (epoch) => runtime.apply(bundle, epoch));
  return settled ? done : waiting("Waiting for the processes to end.", 3000);
}

export const stopControlPlane: Step<ClusterContext> = {
  name: "stopControlPlane",
  title: "Stop the control plane",
  // Nothing that is broken may keep it running.
  needs: [],
  async run(ctx) {
    const { runtime } = ctx;
    const { id, port } = ctx.cluster;
    const observation = await runtime.observe(id);
    if (observation === undefined) return done;
    // There is no port where each cluster has an address of its own.
    return applyStopped(ctx, stoppedBundle(id, port ?? 0), observation);
  },
};
