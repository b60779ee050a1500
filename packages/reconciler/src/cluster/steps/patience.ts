import { type ComponentName, componentTitles, type StepStatus } from "@airfield/domain";
import { blocked, type Holdup, waiting } from "../../engine/step.ts";
import type { ClusterContext } from "../context.ts";

const patienceMs = 10_000;
const shortestWaitMs = 40;
const startPatienceMs = 180_000;
const overdue = `This has lasted over ${startPatienceMs / 60_000} minutes.`;
/** The runtime reports changes as they happen; this only covers a lost report. */
const safetyNetMs = 3000;

function unfinished({ cluster }: ClusterContext, stepName: string): StepStatus | undefined {
  return cluster.status.steps.find(({ name, state }) => name === stepName && state !== "done");
}

function msSince({ now }: ClusterContext, time: string | null | undefined): number {
  return time ? now.getTime() - Date.parse(time) : 0;
}

/** For what normally comes right within moments: check again soon, then ever less often, and in the end call it blocked. */
export function soonOrBlocked(
  ctx: ClusterContext,
  stepName: string,
  reason: string,
  cause: string,
  remedy?: string,
): Holdup {
  const waited = msSince(ctx, unfinished(ctx, stepName)?.startedAt);
  return waited < patienceMs ? waiting(cause, Math.max(shortestWaitMs, waited / 4)) : blocked(reason, cause, remedy);
}

const klogHeader = /^[IWEF]\d{4} [\d:.]+ +\d+ \S+\] /;
const structuredError = /^"([^"]*)" err="((?:[^"\\]|\\.)*)"/;

/** Leaves what a person wrote, without klog's time, source line and quoting. */
function withoutFraming(line: string): string {
  return line.replace(klogHeader, "").replace(structuredError, (_, what: string, quoted: string) => {
    const error = quoted.replace(/\\(.)/g, (_escape, letter: string) => ("nt".includes(letter) ? " " : letter));
    return what === "command failed" ? error : `${what}: ${error}`;
  });
}

/** Kubernetes components end with their error, but may follow it with usage text or a stack. */
export function errorLine(logLines: readonly string[]): string {
  const last = logLines.findLast((line) => /^(Error|panic|[EF]\d{4})\b/.test(line)) ?? logLines.at(-1) ?? "";
  return withoutFraming(last).slice(0, 1000);
}

/** A process that neither crashes nor becomes ready has failed to start, once it has had its time and its datastore. */
export async function waitForProcesses(
  ctx: ClusterContext,
  stepName: string,
  { message, component, restarted }: { message: string; component?: ComponentName | undefined; restarted: boolean },
): Promise<Holdup> {
  const { id, name, status } = ctx.cluster;
  const earlier = unfinished(ctx, stepName);
  const afresh = restarted || (earlier?.state === "blocked" && !earlier.message.includes(overdue));
  if (afresh || msSince(ctx, earlier?.startedAt) < startPatienceMs) return { ...waiting(message, safetyNetMs), afresh };
  const holdup = blocked("NotAnswering", `${message} ${overdue}`, `See \`airfield cluster logs ${name}\`.`);
  const datastore = status.conditions.find(({ type }) => type === "DatastoreReady");
  if (component === undefined || msSince(ctx, datastore?.lastTransitionTime) < startPatienceMs) return holdup;
  const lastError = errorLine(await ctx.runtime.logs(id, component, 200, { notReady: true }));
  const startFailure = `The ${componentTitles[component]} ran, but never became ready. ${lastError}`;
  return lastError === "" ? holdup : { ...holdup, found: { startFailure } };
}
