import type { ClusterView, FieldIssue } from "@airfield/domain";
import { type Change, changeOf, type Edits, type Setting, storedText } from "./change.ts";

type Current = Pick<ClusterView, "spec" | "labels">;

/** A form's edits over a cluster that others may change meanwhile. */
export interface Draft {
  edits: Edits;
  /** For each edited field, the cluster as it was when that edit began. */
  bases: Record<string, Current>;
}

export const emptyDraft: Draft = { edits: {}, bases: {} };

export function withEdits({ bases }: Draft, edits: Edits, cluster: Current): Draft {
  return { edits, bases: Object.fromEntries(Object.keys(edits).map((field) => [field, bases[field] ?? cluster])) };
}

/** Labels change key by key, so those that came while the box was being edited stay. */
export function changeOfDraft(settings: readonly Setting[], { edits, bases }: Draft, cluster: Current): Change {
  const change = changeOf(settings, edits, { spec: cluster.spec, labels: (bases.labels ?? cluster).labels });
  const labelChanges = Object.entries(change.input.labelChanges ?? {});
  const held = new Map(Object.entries(cluster.labels));
  const madeMeanwhile =
    labelChanges.length > 0 && labelChanges.every(([key, value]) => (held.get(key) ?? null) === value);
  const { labels: _, ...otherEdits } = edits;
  return madeMeanwhile ? changeOf(settings, otherEdits, cluster) : change;
}

/** The edits that would replace a value which their writer has not seen. */
export function overtakenEdits(settings: readonly Setting[], { edits, bases }: Draft, cluster: Current): FieldIssue[] {
  return settings.flatMap((setting) => {
    const { field } = setting;
    const now = storedText(setting, cluster);
    const known = [storedText(setting, bases[field] ?? cluster), edits[field]?.trim()];
    if (field === "labels" || known.includes(now)) return [];
    const value = now === "" ? "emptied this" : `set this to “${now.replaceAll("\n", ", ")}”`;
    return [
      { field, message: `Someone else ${value} while you were editing. Preview again to replace it with yours.` },
    ];
  });
}

/** Once their writer has been told, the edits count as made to the cluster as it is now. */
export function acknowledging({ edits, bases }: Draft, overtaken: FieldIssue[], cluster: Current): Draft {
  return { edits, bases: { ...bases, ...Object.fromEntries(overtaken.map(({ field }) => [field, cluster])) } };
}
