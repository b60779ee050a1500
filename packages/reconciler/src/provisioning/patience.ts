import { blocked, type StepResult, waiting } from "../engine/step.ts";
import type { ProvisionPass } from "./provision-pass.ts";

const patienceMs = 10_000;
const shortestWaitMs = 40;

/** For what normally comes right within moments: look again soon, then ever less often, and in the end call it blocked. */
export function soonOrBlocked(
  pass: ProvisionPass,
  stepName: string,
  reason: string,
  cause: string,
  remedy: string,
): StepResult {
  const step = pass.cluster.status.steps.find(({ name }) => name === stepName);
  const since = step?.state !== "done" && step?.startedAt ? Date.parse(step.startedAt) : pass.now.getTime();
  const waitedMs = pass.now.getTime() - since;
  return waitedMs < patienceMs
    ? waiting(cause, Math.max(shortestWaitMs, waitedMs / 4))
    : blocked(reason, cause, remedy);
}
