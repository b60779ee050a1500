import type { ChangeAction, ChangedBundle, ClusterPreview, ObjectChange } from "@airfield/domain";
import type { Command } from "commander";
import { withDigestHint } from "../clusters/previews.ts";
import { aligned, print } from "../frame/index.ts";

type DryRun = Pick<ChangedBundle, "consequences" | "previews" | "previewDigest">;

const outcomes: Record<ChangeAction, string> = {
  delete: "to delete",
  replace: "to replace",
  refuse: "refused",
  keep: "to leave behind",
  run: "to run",
  change: "to change",
  create: "to create",
};

/** As `--replace` takes it. */
function titleOf({ kind, namespace, name }: ObjectChange): string {
  return [kind, namespace, name].filter(Boolean).join("/");
}

function countOf({ objects, omitted }: ClusterPreview, wanted: string): number {
  const listed = objects.filter(({ action }) => action === wanted).length;
  return listed + (omitted.find(({ action }) => action === wanted)?.count ?? 0);
}

function describePreview(preview: ClusterPreview): string {
  const { cluster, unknown, unchanged, objects, omitted } = preview;
  const counts = [
    ...Object.entries(outcomes).map(([action, outcome]) => [countOf(preview, action), outcome] as const),
    [unchanged, "unchanged"] as const,
  ].flatMap(([count, outcome]) => (count > 0 ? `${count} ${outcome}` : []));
  const summary = [counts.length > 0 && `${counts.join(", ")}.`, unknown && `Not checked: ${unknown}`].filter(Boolean);
  const rows = objects.map((object) => {
    const detail = [object.fields.join(", "), object.message].filter(Boolean).join(". ");
    return [object.action, titleOf(object), ...(detail ? [detail] : [])];
  });
  const lines = [
    ...(rows.length > 0 ? aligned(rows).split("\n") : []),
    ...omitted.map(({ action, count }) => `and ${count} more ${outcomes[action]}`),
  ];
  return [`${cluster}: ${summary.join(" ") || "Nothing changes."}`, ...lines].join("\n  ");
}

export function describeDryRun(outcome: string, { consequences, previews }: DryRun): string {
  return [...previews.map(describePreview), [outcome, ...consequences].join("\n  ")].join("\n\n");
}

function refusalIn(previews: readonly ClusterPreview[]): Error | undefined {
  const refusing = previews.filter((preview) => countOf(preview, "refuse") > 0).map(({ cluster }) => cluster);
  if (refusing.length === 0) return undefined;
  const replaceable = previews.flatMap(({ objects }) => objects.filter((object) => object.replaceable));
  const flags = [...new Set(replaceable.map((object) => `--replace ${titleOf(object)}`))].join(" ");
  const remedy = flags && `\nTo delete and remake what cannot be changed in place, add ${flags}`;
  return new Error(`Objects would be refused in ${refusing.join(", ")}.${remedy}`);
}

/** Throws once it has printed the result, if a cluster would refuse an object. */
export async function showDryRun(command: Command, outcome: string, dryRun: DryRun): Promise<void> {
  const [refusal, summary] = [refusalIn(dryRun.previews), describeDryRun(outcome, dryRun)];
  await print(command, dryRun, () => (refusal ? summary : withDigestHint(summary, dryRun)));
  if (refusal) throw refusal;
}
