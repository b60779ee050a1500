import {
  type ClusterSpecInput,
  type ClusterView,
  errorMessage,
  type FieldIssue,
  isRecord,
  labelChangesBetween,
  sameJson,
  valueAt,
  withValue,
} from "@airfield/domain";
import type { Format } from "./formats.ts";

export interface Setting {
  /** Its path in a cluster, which is also how the API names it in a refusal. */
  field: string;
  /** Its flag in the CLI, without the dashes. */
  flag: string;
  label: string;
  format: Format;
  hint?: string;
  placeholder?: string;
  choices?: Record<string, string>;
  /** Emptying this setting resets the whole group. */
  heads?: { field: string; flag: string };
}

/** What was typed, by field. A field that was not touched follows the cluster. */
export type Edits = Record<string, string>;

type Labels = Record<string, string>;

export interface Change {
  input: { spec?: ClusterSpecInput; labels?: Labels; labelChanges?: Record<string, string | null> };
  /** The same change as flags of `cluster create` or `cluster update`. */
  flags: string[];
  issues: FieldIssue[];
}

type Current = Pick<ClusterView, "spec" | "labels"> | undefined;

export function storedText({ field, format }: Setting, cluster: Current): string {
  const value = valueAt(cluster, field) ?? null;
  return value === null ? "" : format.show(value);
}

/** A merge patch keeps the keys it does not name, so those that were deleted in the form are named as null. */
function replacing(before: unknown, after: unknown): unknown {
  if (!isRecord(before) || !isRecord(after)) return after;
  const removed = Object.keys(before).map((key) => [key, null]);
  const kept = Object.entries(after).map(([key, value]) => [key, replacing(before[key], value)]);
  return Object.fromEntries([...removed, ...kept]);
}

/** Only what differs from `cluster`, so that a change made meanwhile to another field is kept. */
export function changeOf(settings: readonly Setting[], edits: Edits, cluster?: Current): Change {
  let input: Record<string, unknown> = {};
  const flags: string[] = [];
  const cleared: string[] = [];
  const off: string[] = [];
  const issues: FieldIssue[] = [];
  for (const setting of settings) {
    const { field, flag, format, heads } = setting;
    if (off.some((group) => field.startsWith(group))) continue;
    const text = edits[field]?.trim();
    if (text === undefined || text === storedText(setting, cluster).trim()) continue;
    if (text === "" && field !== "labels") {
      const reset = heads ?? setting;
      input = withValue(input, reset.field, null);
      cleared.push(reset.flag);
      if (heads) off.push(`${heads.field}.`);
      continue;
    }
    try {
      const [before, value] = [valueAt(cluster, field) ?? null, format.read(text)];
      if (sameJson(before, value)) continue;
      if (field === "labels" && cluster) input.labelChanges = labelChangesBetween(cluster.labels, value as Labels);
      else input = withValue(input, field, replacing(before, value));
      flags.push(...format.flags(flag, value, before));
    } catch (error) {
      issues.push({ field, message: errorMessage(error) });
    }
  }
  return { input, flags: cleared.length > 0 ? [...flags, "--clear", ...cleared] : flags, issues };
}
