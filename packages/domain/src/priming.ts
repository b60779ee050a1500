import { z } from "zod";
import { componentName } from "./cluster.ts";
import type { RenderedProcess } from "./runtime.ts";

/** What a runtime stores of a rendering's process, so that it can observe without the rendering. */
export const wantedComponent = z.object({
  component: componentName,
  revision: z.string(),
  replicas: z.number(),
  primerKey: z.string().optional(),
});
export type WantedComponent = z.infer<typeof wantedComponent>;

export function wantedComponentOf({ component, revision, primer }: RenderedProcess, replicas: number): WantedComponent {
  return { component, revision, replicas, ...(primer && { primerKey: primer.key }) };
}

/** What a runtime stores between two decisions. */
export interface PrimingState {
  /** The primer key for which the datastore is prepared. Null before the first start, which meets no webhook. */
  primed: string | null;
  /** A failed start has had its primer. One that fails again is reported, and not primed for ever. */
  rescued: boolean;
}

export interface PrimingFacts {
  /** Undefined when no API server is wanted. */
  wanted: Pick<WantedComponent, "replicas" | "primerKey"> | undefined;
  /** The API servers of the wanted revision, without the primer. */
  servers: readonly {
    ready: boolean;
    /** The runtime leaves it in place while it is not ready, so it needs no primer unless it is rescued. */
    kept: boolean;
    crashLog: readonly string[];
  }[];
  /** The wanted revision's primer has been ready. */
  primerDone: boolean;
}

export interface PrimingDecision extends PrimingState {
  /** The primer runs, and no API server is started meanwhile. */
  priming: boolean;
}

const unprepared = "";

/**
 * Whether an API server that left this log gets a primer. It gave up on its own first writes: a tenant removed what it
 * recreates at start, and a webhook is in the way.
 */
export function needsRescue(
  { rescued }: PrimingState,
  wanted: PrimingFacts["wanted"],
  crashLog: readonly string[],
): boolean {
  const failedOnOwnWrites = crashLog.some((line) => /PostStartHook \\?".*" failed/.test(line));
  return failedOnOwnWrites && !rescued && wanted?.primerKey !== undefined;
}

/** The cure for the webhook deadlock: see `RenderedProcess.primer`. */
export function decidePriming(before: PrimingState, { wanted, servers, primerDone }: PrimingFacts): PrimingDecision {
  const { replicas = 0, primerKey } = wanted ?? {};
  if (primerKey === undefined) {
    // A route that is declared for a sleeping cluster is not its first start.
    return { priming: false, primed: before.primed ?? (replicas > 0 ? unprepared : null), rescued: false };
  }
  const sound = servers.filter(({ crashLog }) => !needsRescue(before, wanted, crashLog));
  const rescuing = sound.length < servers.length;
  const keyChanged = before.primed !== null && before.primed !== primerKey;
  const hasToStartOne = sound.filter(({ ready, kept }) => ready || kept).length < replicas;
  const priming = (rescuing || keyChanged) && hasToStartOne && !primerDone;
  const allReady = sound.filter(({ ready }) => ready).length >= replicas;
  return { priming, primed: priming ? unprepared : primerKey, rescued: (rescuing || before.rescued) && !allReady };
}
