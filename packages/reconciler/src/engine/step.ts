import { capabilitiesOf, describeRegionCause, errorMessage, isAirfieldError } from "@airfield/domain";
import { recordBlockedStep } from "@airfield/metrics";
import { type Context, interruptsReconcile } from "./context.ts";
import type { Findings } from "./findings.ts";

/** `afresh` begins the step's time anew. */
export type Holdup = (
  | { state: "waiting"; message: string; retryInMs: number; afresh?: boolean }
  | { state: "blocked"; reason: string; message: string }
) & { found?: Findings };

/** A step that is held up can still have `made` enough for those that need it. */
export type StepResult<Made = void> = { state: "done"; made: Made; found?: Findings } | (Holdup & { made?: Made });

export const done = { state: "done", made: undefined } as const;

export function made<Made>(value: Made, found?: Findings): StepResult<Made> {
  return { state: "done", made: value, found };
}

export function waiting(message: string, retryInMs: number): Holdup & { state: "waiting" } {
  return { state: "waiting", message, retryInMs };
}

/** Retried with backoff. `reason` is one CamelCase word, as in a Kubernetes condition. */
export function blocked(reason: string, cause: string, remedy = "Airfield keeps trying."): Holdup {
  return { state: "blocked", reason, message: `${cause} ${remedy}`.trim() };
}

type Needs<C extends Context> = Record<string, Step<C, unknown>>;
type MadeBy<N> = {
  [Name in keyof N]: N[Name] extends { run(...args: never): Promise<StepResult<infer M>> } ? M : never;
};

export interface StepLabel {
  name: string;
  title: string;
  /** For a cluster that has run before, where the step finds what it once made. */
  laterTitle?: string;
  /** The condition that reports it. A cluster is Ready once all steps that have one are done. */
  condition?: "CertificatesReady" | "ControlPlaneReady" | "EndpointReady" | "AccessReady" | "Ready";
}

/** A step is safe to repeat, never sleeps, and writes nothing when there is nothing to change. */
export interface Step<C extends Context, Made, N = Record<string, unknown>> extends StepLabel {
  /** It runs beside all other steps, and gets what these made under the same names. */
  needs: Needs<C>;
  run(ctx: C, made: N): Promise<StepResult<Made>>;
}

export type StepDefinition<C extends Context, Made, N extends Needs<C>> = Step<C, Made, MadeBy<N>> & { needs: N };

export interface StepOutcome extends StepLabel {
  result: StepResult<unknown> | { state: "pending"; found?: undefined };
  startedAt: Date;
  finishedAt: Date;
}

/** Refuses a list in which a name comes twice, or a step before one that it needs. */
export function graph<S extends Step<never, unknown>>(...steps: S[]): readonly S[] {
  for (const [index, { name, needs }] of steps.entries()) {
    const earlier: StepLabel[] = steps.slice(0, index);
    const missing = Object.values(needs).find((need) => !earlier.includes(need));
    if (missing) throw new Error(`${name} is listed before ${missing.name}.`);
    if (earlier.some((step) => step.name === name)) throw new Error(`${name} is listed twice.`);
  }
  return steps;
}

/** From the stored health, so that its text is stable. */
export function regionOutage({ cluster: { region } }: Context): Holdup | undefined {
  const { cause } = region.health;
  if (cause === null || capabilitiesOf(region).reportsOwnErrors) return undefined;
  return blocked(`Region${cause.code}`, describeRegionCause(region.name, cause));
}

function holdupOf(ctx: Context, step: StepLabel, error: unknown): Holdup {
  if (interruptsReconcile(error)) throw error;
  const outage = isAirfieldError(error) && error.code === "unavailable" && regionOutage(ctx);
  if (outage) return outage;
  ctx.log.error({ error, step: step.name }, "a step failed");
  return blocked("StepFailed", errorMessage(error).trim().split("\n").at(-1) ?? "");
}

/** Runs each step as soon as its needs are met, so that one broken thing holds up only what depends on it. */
export async function runSteps<C extends Context>(steps: readonly Step<C, unknown>[], ctx: C): Promise<StepOutcome[]> {
  const { clock } = ctx.services;
  const outcomes = new Map<StepLabel, Promise<StepOutcome>>();

  async function attempt(step: Step<C, unknown>): Promise<StepOutcome> {
    const inputs: Record<string, unknown> = {};
    let runnable = true;
    for (const [name, need] of Object.entries(step.needs)) {
      const result = (await outcomes.get(need))?.result;
      if (result && "made" in result) inputs[name] = result.made;
      else runnable = false;
    }
    const startedAt = clock.now();
    const result = runnable
      ? await step.run(ctx, inputs).catch((error: unknown) => holdupOf(ctx, step, error))
      : ({ state: "pending" } as const);
    if (result.state === "blocked") recordBlockedStep(step.name);
    const { name, title, laterTitle, condition } = step;
    return { name, title, laterTitle, condition, result, startedAt, finishedAt: clock.now() };
  }

  for (const step of steps) outcomes.set(step, attempt(step));
  // No step may still be running when the caller lets go of the lease.
  await Promise.allSettled(outcomes.values());
  return Promise.all(outcomes.values());
}
