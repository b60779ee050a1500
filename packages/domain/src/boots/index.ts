import type { ClusterSpec } from "../spec/index.ts";

const apiServerMib = 300;
const controllersMib = 160;

/** What a control plane holds once it has started and is idle, with a little to spare. */
export function controlPlaneMib({ replicas }: Pick<ClusterSpec, "replicas">): number {
  return replicas * apiServerMib + controllersMib;
}

/** With less free, a region counts as full. */
export const smallestControlPlaneMib = controlPlaneMib({ replicas: 1 });

/** The pool never takes the memory of the last cluster that would fit. */
export const poolRefillMib = 2 * smallestControlPlaneMib;

export function describeShortage(region: string, neededMib: number, freeMib: number): string {
  return `Region ${region} has no memory for this control plane: it needs about ${neededMib} MiB, and ${freeMib} MiB are free.`;
}
