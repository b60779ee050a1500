import {
  type ClusterSpecInput,
  type ClusterView,
  errorMessage,
  type FieldIssue,
  isRecord,
  sameJson,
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

export interface Change {
  input: { spec?: ClusterSpecInput; labels?: Record<string, string> };
  /** The same change as flags of `cluster create` or `cluster update`. */
  flags: string[];
  issues: FieldIssue[];
}

type Current = Pick<ClusterView, "spec" | "labels"> | undefined;
type Tree = Record<string, unknown>;

function valueAt(root: unknown, field: string): unknown {
  return field.split(".").reduce((value, key) => (isRecord(value) ? value[key] : undefined), root) ?? null;
}

function withValue(tree: unknown, [key = "", ...rest]: string[], value: unknown): Tree {
  const fields = isRecord(tree) ? tree : {};
  return { ...fields, [key]: rest.length === 0 ? value : withValue(fields[key], rest, value) };
}

export function storedText({ field, format }: Setting, cluster: Current): string {
  const value = valueAt(cluster, field);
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
  let input: Tree = {};
  const flags: string[] = [];
  const cleared: string[] = [];
  const off: string[] = [];
  const issues: FieldIssue[] = [];
  for (const setting of settings) {
    const { field, flag, format, heads } = setting;
    if (off.some((group) => field.startsWith(group))) continue;
    const text = edits[field]?.trim();
    if (text === undefined || text === storedText(setting, cluster).trim()) continue;
    if (text === "") {
      const reset = heads ?? setting;
      input = withValue(input, reset.field.split("."), field === "labels" ? {} : null);
      cleared.push(reset.flag);
      if (heads) off.push(`${heads.field}.`);
      continue;
    }
    try {
      const [before, value] = [valueAt(cluster, field), format.read(text)];
      if (sameJson(before, value)) continue;
      input = withValue(input, field.split("."), field === "labels" ? value : replacing(before, value));
      flags.push(...format.flags(flag, value, before));
    } catch (error) {
      issues.push({ field, message: errorMessage(error) });
    }
  }
  return { input, flags: cleared.length > 0 ? [...flags, "--clear", ...cleared] : flags, issues };
}
