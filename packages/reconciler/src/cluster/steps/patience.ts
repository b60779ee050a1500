import { blocked, type StepResult, waiting } from "../../engine/step.ts";
import type { ClusterContext } from "../context.ts";

const patienceMs = 10_000;
const shortestWaitMs = 40;
const startPatienceMs = 180_000;
/** The runtime reports changes as they happen; this only covers a lost report. */
const safetyNetMs = 3000;

function waitedMs({ cluster, now }: ClusterContext, stepName: string): number {
  const step = cluster.status.steps.find(({ name }) => name === stepName);
  return step?.state !== "done" && step?.startedAt ? now.getTime() - Date.parse(step.startedAt) : 0;
}

/** For what normally comes right within moments: look again soon, then ever less often, and in the end call it blocked. */
export function soonOrBlocked(
  ctx: ClusterContext,
  stepName: string,
  reason: string,
  cause: string,
  remedy: string,
): StepResult {
  const waited = waitedMs(ctx, stepName);
  return waited < patienceMs ? waiting(cause, Math.max(shortestWaitMs, waited / 4)) : blocked(reason, cause, remedy);
}

/** A process that neither crashes nor becomes ready must not look like progress for ever. */
export function waitForProcesses(ctx: ClusterContext, stepName: string, message: string): StepResult {
  if (waitedMs(ctx, stepName) < startPatienceMs) return waiting(message, safetyNetMs);
  const remedy = `See \`airfield cluster logs ${ctx.cluster.name}\`.`;
  return blocked("NotAnswering", `${message} This has lasted over ${startPatienceMs / 60_000} minutes.`, remedy);
}
