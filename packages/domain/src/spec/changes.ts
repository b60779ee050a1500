import type { FieldIssue } from "../errors.ts";
import type { JsonValue } from "../events.ts";
import type { ClusterSpec } from "./canonical.ts";
import { isRecord, sameJson, withSortedKeys } from "./json.ts";

export interface SpecChange {
  field: string;
  before: JsonValue;
  after: JsonValue;
}

const immutableFields = [
  "spec.network.serviceCidrs",
  "spec.network.podCidrs",
  "spec.network.dnsServiceIps",
  "spec.network.clusterDomain",
];

/** The fields that differ, sorted by name. Lists and the audit policy count as one field each. */
export function specChanges(before: ClusterSpec, after: ClusterSpec): SpecChange[] {
  return changesUnder("spec", before, after);
}

function changesUnder(field: string, before: unknown, after: unknown): SpecChange[] {
  if (sameJson(before, after)) return [];
  if (!isRecord(before) || !isRecord(after) || field === "spec.auditPolicy") {
    return [{ field, before: withSortedKeys(before) as JsonValue, after: withSortedKeys(after) as JsonValue }];
  }
  const own = (record: Record<string, unknown>, key: string): unknown =>
    Object.hasOwn(record, key) ? record[key] : null;
  const keys = Object.keys({ ...before, ...after }).sort();
  return keys.flatMap((key) => changesUnder(`${field}.${key}`, own(before, key), own(after, key)));
}

export function immutableFieldIssues(before: ClusterSpec, after: ClusterSpec): FieldIssue[] {
  return specChanges(before, after)
    .filter(({ field }) => immutableFields.includes(field))
    .map((change) => ({
      field: change.field,
      message:
        `This is immutable: it cannot be changed on an existing cluster (from ${change.before} to ${change.after}). ` +
        `Set it to ${change.before}, or create a new cluster.`,
    }));
}
