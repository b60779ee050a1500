import type { ApiOutputs } from "@airfield/client";
import { type Command, Option } from "commander";
import { componentTitles } from "./describe.ts";

type Plan = ApiOutputs["clusters"]["update"]["plan"];

export function withDryRun(command: Command): Command {
  return command.addOption(new Option("--dry-run", "check and show the change without making it").conflicts("wait"));
}

const outcomes = { create: "created", update: "changed" } as const;

export function describePlan({ name, action, changes, restarts }: Plan, dryRun: boolean): string {
  if (action === "unchanged") return `Cluster ${name} is unchanged.`;
  const headline = `Cluster ${name} ${dryRun ? "would be" : "was"} ${outcomes[action]}`;
  if (action === "create") return `${headline}.`;
  const replaced = restarts.map((component) => componentTitles[component]).join(", ");
  return [
    `${headline}:`,
    ...changes.map(({ field, before, after }) => `  ${field}: ${JSON.stringify(before)} -> ${JSON.stringify(after)}`),
    replaced ? `  Restarts: ${replaced}` : "  Nothing restarts.",
  ].join("\n");
}
