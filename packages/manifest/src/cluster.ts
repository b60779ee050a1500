import {
  type ClusterSpec,
  clusterLabels,
  clusterName,
  type FieldIssue,
  isAirfieldError,
  isRecord,
  type ParsedSpec,
  parseClusterSpec,
  withSortedKeys,
  zodIssues,
} from "@airfield/domain";
import { z } from "zod";

export interface ClusterManifest {
  name: string;
  labels: Record<string, string>;
  spec: ClusterSpec;
  /** The datastore that a Kamaji manifest asks for. It may not exist here. */
  datastore?: string;
}

/** What one document gave. Issues name the document's own fields, and have no line yet. */
export interface Reading {
  cluster?: ClusterManifest;
  /** The spec then has the default version. */
  versionOmitted?: boolean;
  issues: FieldIssue[];
  warnings: string[];
}

export interface Draft {
  name?: unknown;
  labels?: unknown;
  spec?: unknown;
}

const identity = z.object({ name: clusterName, labels: clusterLabels.nullish() });

export function readCluster(draft: Draft, identityField: "metadata" | ""): Reading {
  const { data, error } = identity.safeParse(draft);
  const issues = error ? zodIssues(error, identityField) : [];
  let parsed: ParsedSpec;
  try {
    parsed = parseClusterSpec(draft.spec);
  } catch (refusal) {
    if (!isAirfieldError(refusal)) throw refusal;
    return { issues: [...issues, ...refusal.issues], warnings: [] };
  }
  const cluster = data && { name: data.name, labels: withSortedKeys(data.labels ?? {}), spec: parsed.spec };
  const versionOmitted = (isRecord(draft.spec) ? (draft.spec.version ?? null) : null) === null;
  return { cluster, versionOmitted, issues, warnings: parsed.warnings };
}
