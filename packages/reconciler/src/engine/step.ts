import { describeRegionCause, errorMessage, isAirfieldError, type StepStatus } from "@airfield/domain";
import { recordBlockedStep } from "@airfield/metrics";
import { type Context, interruptsReconcile } from "./context.ts";

export type StepResult =
  | { state: "done" }
  | { state: "waiting"; message: string; retryInMs: number }
  | { state: "blocked"; reason: string; message: string };

export const done: StepResult = { state: "done" };

export function waiting(message: string, retryInMs: number): StepResult {
  return { state: "waiting", message, retryInMs };
}

/** Retried with backoff. `reason` is one CamelCase word, as in a Kubernetes condition. */
export function blocked(reason: string, cause: string, remedy: string): StepResult {
  return { state: "blocked", reason, message: `${cause} ${remedy}`.trim() };
}

/** A step is safe to repeat, never sleeps, and writes nothing when there is nothing to change. */
export interface Step<P extends Context = Context> {
  name: string;
  title: string;
  /** Steps that must be done first. It runs beside all others. */
  needs: readonly Step<P>[];
  run(ctx: P): Promise<StepResult>;
}

export interface StepOutcome {
  name: string;
  title: string;
  result: StepResult | { state: "pending" };
  startedAt: Date;
  finishedAt: Date;
}

/** From the stored health, so that its text is stable. The embedded runtime's own errors say more. */
export function regionOutage({ cluster: { region } }: Context): StepResult | undefined {
  const { cause } = region.health;
  if (cause === null || region.access === "embedded") return undefined;
  return blocked(`Region${cause.code}`, describeRegionCause(region.name, cause), "Airfield keeps trying.");
}

async function attempt<P extends Context>(step: Step<P>, ctx: P): Promise<StepResult> {
  try {
    return await step.run(ctx);
  } catch (error) {
    if (interruptsReconcile(error)) throw error;
    const outage = isAirfieldError(error) && error.code === "unavailable" && regionOutage(ctx);
    if (outage) return outage;
    ctx.log.error({ error, step: step.name }, "a step failed");
    return blocked("StepFailed", errorMessage(error).trim().split("\n").at(-1) ?? "", "Airfield keeps trying.");
  }
}

/** Runs each step as soon as its needs are done, so that one broken thing holds up only what depends on it. */
export async function runSteps<P extends Context>(steps: readonly Step<P>[], ctx: P): Promise<StepOutcome[]> {
  const outcomes = new Map<Step<P>, Promise<StepOutcome>>();
  async function run(step: Step<P>): Promise<StepOutcome> {
    const needs = await Promise.all(
      step.needs.map(
        (need) => outcomes.get(need) ?? Promise.reject(new Error(`${step.name} is listed before ${need.name}.`)),
      ),
    );
    const startedAt = new Date();
    const runnable = needs.every(({ result }) => result.state === "done");
    const result = runnable ? await attempt(step, ctx) : ({ state: "pending" } as const);
    if (result.state === "blocked") recordBlockedStep(step.name);
    return { name: step.name, title: step.title, result, startedAt, finishedAt: new Date() };
  }
  for (const step of steps) outcomes.set(step, run(step));
  // No step may still be running when the caller lets go of the lease.
  await Promise.allSettled(outcomes.values());
  return Promise.all(outcomes.values());
}

/** Steps as users see them. Times change only when a step's state does, so a converged pass gives an equal list. */
export function stepStatuses(before: readonly StepStatus[], outcomes: readonly StepOutcome[]): StepStatus[] {
  return outcomes.map(({ name, title, result, startedAt, finishedAt }): StepStatus => {
    const earlier = before.find((step) => step.name === name);
    if (result.state === "pending")
      return { name, title, state: "pending", message: "", startedAt: null, finishedAt: null };
    if (result.state === "done" && earlier?.state === "done") return earlier;
    const started = (earlier?.state === "done" ? null : earlier?.startedAt) ?? startedAt.toISOString();
    if (result.state === "done") {
      return { name, title, state: "done", message: "", startedAt: started, finishedAt: finishedAt.toISOString() };
    }
    const state = result.state === "waiting" ? "running" : "blocked";
    return { name, title, state, message: result.message, startedAt: started, finishedAt: null };
  });
}
