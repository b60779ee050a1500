import type { ApiOutputs } from "@airfield/client";
import { type Command, Option } from "commander";
import { componentTitles } from "./describe.ts";

type ChangePlan = ApiOutputs["clusters"]["update"]["plan"];

export function withDryRun(command: Command): Command {
  return command.addOption(new Option("--dry-run", "check and show the change without making it").conflicts("wait"));
}

const outcomes = { create: "created", update: "changed" } as const;

/** Labels come as one change, in which the few that differ are hard to find. */
function describeChange({ field, before, after }: ChangePlan["changes"][number]): string[] {
  if (field !== "labels") return [`${field}: ${JSON.stringify(before)} -> ${JSON.stringify(after)}`];
  const entries = (labels: unknown): Map<string, string> => new Map(Object.entries(labels as Record<string, string>));
  const [had, has] = [entries(before), entries(after)];
  return [...new Set([...had.keys(), ...has.keys()])]
    .filter((key) => had.get(key) !== has.get(key))
    .flatMap((key) =>
      describeChange({ field: `labels.${key}`, before: had.get(key) ?? null, after: has.get(key) ?? null }),
    );
}

export function describePlan({ name, action, changes, restarts, consequences }: ChangePlan, dryRun: boolean): string {
  if (action === "unchanged") return `Cluster ${name} is unchanged.`;
  const headline = `Cluster ${name} ${dryRun ? "would be" : "was"} ${outcomes[action]}`;
  if (action === "create") return [`${headline}.`, ...consequences].join("\n  ");
  const replaced = restarts.map((component) => componentTitles[component]).join(", ");
  return [
    `${headline}:`,
    ...changes.flatMap(describeChange),
    replaced ? `Restarts: ${replaced}` : "Nothing restarts.",
    ...consequences,
  ].join("\n  ");
}

export function describePlans(plans: ChangePlan[], dryRun: boolean): string {
  return plans.map((plan) => describePlan(plan, dryRun)).join("\n");
}

/** A person is asked when a change does more to a cluster than its settings say. */
export function plansToConfirm(plans: ChangePlan[]): string | undefined {
  const weighty = plans.some(({ action, consequences }) => action === "update" && consequences.length > 0);
  return weighty ? describePlans(plans, true) : undefined;
}
