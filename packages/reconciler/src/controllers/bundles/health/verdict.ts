import type { NodeSummary } from "@airfield/db";
import type { Health, JsonObject } from "@airfield/domain";
import { type LiveCondition, numberAt } from "../status.ts";

export interface Verdict extends Health {
  /** The condition whose words follow the message. Anyone in the cluster may have written them. */
  cause?: LiveCondition | undefined;
  /** How long it may stay as it is before it is unhealthy, if not for the usual time. */
  patienceMs?: number;
}

/** Undefined when it finds nothing amiss. */
export type Rule = (live: JsonObject, nodes: NodeSummary) => Verdict | undefined;

export const healthy: Verdict = { state: "healthy", message: "" };

export function awaiting(what: string, more: Pick<Verdict, "cause" | "patienceMs"> = {}): Verdict {
  return { state: "progressing", message: `Waiting for ${what}.`, ...more };
}

export function unhealthy(message: string, cause?: LiveCondition): Verdict {
  return { state: "unhealthy", message, cause };
}

export const awaitingNodes: Verdict = {
  state: "progressing",
  message: "The cluster has no nodes to run its pods.",
  patienceMs: Infinity,
};

export const awaitingController = awaiting("its controller to see the latest change");

/** For the kinds whose controller always reports the generation that it has seen. */
export const unobserved: Rule = (live) =>
  numberAt(live, "status.observedGeneration") < numberAt(live, "metadata.generation") ? awaitingController : undefined;
