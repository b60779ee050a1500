import { restartedComponents } from "@airfield/controlplane";
import type { ClusterRecord } from "@airfield/db";
import { parseClusterSpec } from "@airfield/domain";
import { retryAfter } from "../engine/schedule.ts";
import { runSteps } from "../engine/step.ts";
import type { ClusterContext } from "./context.ts";
import { stopControlPlane } from "./steps/stop.ts";

/** Its owner's settings keep it from starting, and there are none to go back to. With default ones it is retried. */
export function isAbandoned({ status, generation, lastGoodSpec, spec }: ClusterRecord): boolean {
  if (status.phase !== "Degraded" || status.failedGeneration !== generation || lastGoodSpec !== null) return false;
  const { version, network, replicas } = spec;
  return restartedComponents(parseClusterSpec({ version, network, replicas }).spec, spec).length > 0;
}

/** Left running it would crash for ever, beside an API server that no meter counts. The status keeps the error. */
export async function stopAbandoned(ctx: ClusterContext): Promise<Date | null> {
  const { id, wakeCount, attempts } = ctx.cluster;
  const retry = retryAfter(await runSteps([stopControlPlane], ctx), attempts, new Date());
  const next = { nextReconcileAt: retry.at, nextRenewalAt: null, attempts: retry.attempts };
  const { requeued } = await ctx.commit("plan the next pass", (tx) => tx.schedule.plan(id, wakeCount, next));
  return requeued ? ctx.now : retry.at;
}
