import { isRecord, type JsonObject } from "@airfield/domain";

/** Any object may hold anything in its status, so each of these readers has an answer for a value of the wrong type. */
export function valueAt(object: unknown, path: string): unknown {
  return path.split(".").reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), object);
}

export function textAt(object: unknown, path: string): string {
  const value = valueAt(object, path);
  return typeof value === "string" ? value : "";
}

export function numberAt(object: unknown, path: string, otherwise = 0): number {
  const value = valueAt(object, path);
  return typeof value === "number" ? value : otherwise;
}

export function listAt(object: unknown, path: string): unknown[] {
  const value = valueAt(object, path);
  return Array.isArray(value) ? value : [];
}

export interface LiveCondition {
  status: string;
  reason: string;
  message: string;
  updatedAt: string;
  /** Whether it says that it describes an earlier generation. */
  outdated: boolean;
}

export function conditionOf(live: JsonObject, type: string, status?: "True" | "False"): LiveCondition | undefined {
  const found = listAt(live, "status.conditions").find((each) => textAt(each, "type") === type);
  if (found === undefined || (status !== undefined && textAt(found, "status") !== status)) return undefined;
  return {
    status: textAt(found, "status"),
    reason: textAt(found, "reason"),
    message: textAt(found, "message"),
    updatedAt: textAt(found, "lastUpdateTime"),
    outdated: numberAt(found, "observedGeneration", Infinity) < numberAt(live, "metadata.generation"),
  };
}
