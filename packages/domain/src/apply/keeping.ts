import { isRecord } from "../spec/json.ts";
import { groupOf } from "./results.ts";

/** What an object, live or in a manifest, has to say about being kept. */
export interface KeepMarks {
  apiVersion?: unknown;
  kind?: unknown;
  metadata?: unknown;
}

export interface RemovalOccasion {
  /** "Prune" when a revision drops the object, "Delete" when its whole set leaves the cluster. */
  by: "Prune" | "Delete";
  deleteClaims: boolean;
}

const helmPolicy = "helm.sh/resource-policy";
const argoOptions = "argocd.argoproj.io/sync-options";
const fluxPrune = "kustomize.toolkit.fluxcd.io/prune";

export const keepAnnotation = `${helmPolicy}=keep`;

function markOf({ metadata }: KeepMarks, place: "annotations" | "labels", key: string): string {
  const marks = isRecord(metadata) ? metadata[place] : undefined;
  const value = isRecord(marks) ? marks[key] : undefined;
  return typeof value === "string" ? value.replace(/\s/g, "").toLowerCase() : "";
}

export function isClaim({ apiVersion, kind }: KeepMarks): boolean {
  return groupOf(String(apiVersion)) === "" && (kind === "PersistentVolumeClaim" || kind === "PersistentVolume");
}

/** Why the object must outlive its place in the set, if it must. It completes "…, since". */
export function keepReason(object: KeepMarks, { by, deleteClaims }: RemovalOccasion): string | undefined {
  if (markOf(object, "annotations", helmPolicy) === "keep") return `it is marked ${keepAnnotation}`;
  if (markOf(object, "annotations", fluxPrune) === "disabled" || markOf(object, "labels", fluxPrune) === "disabled") {
    return `it is marked ${fluxPrune}=disabled`;
  }
  const options = markOf(object, "annotations", argoOptions).split(",");
  const option = [`${by}=false`, `${by}=confirm`].find((each) => options.includes(each.toLowerCase()));
  if (option !== undefined) return `it is marked ${argoOptions}: ${option}`;
  return isClaim(object) && !deleteClaims ? "it may hold data" : undefined;
}

export function mayBeKept(object: KeepMarks): boolean {
  return (["Prune", "Delete"] as const).some((by) => keepReason(object, { by, deleteClaims: false }) !== undefined);
}
