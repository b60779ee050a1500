import { flagName, specFields } from "@airfield/domain";
import type { Command } from "commander";
import { commandPath, commandTree } from "../../apps/cli/src/frame/index.ts";
import { createProgram } from "../../apps/cli/src/program.ts";
import { code, table } from "./markdown.ts";

/** The page explains these once, for all commands. */
const commonFlags = ["org", "output", "yes", "limit", "cursor", "timeout"];
const specFlagNames = specFields.map(flagName);

/** A long list would crowd the table, and `--help` has it. */
function choicesOf(choices: readonly string[]): string[] {
  return choices.length > 0 && choices.length <= 4 ? [choices.join("|")] : [];
}

function usageOf(command: Command): string {
  const operands = command.registeredArguments.map((operand) => {
    const [name = operand.name().toUpperCase()] = choicesOf(operand.argChoices ?? []);
    return operand.required ? name : `[${name}]`;
  });
  return [commandPath(command).replace("airfield ", ""), ...operands].join(" ");
}

function flagsOf(command: Command): string {
  const names = command.options.map((option) => option.name());
  const omitted = specFlagNames.every((name) => names.includes(name))
    ? [...commonFlags, ...specFlagNames]
    : commonFlags;
  return command.options
    .filter((option) => !omitted.includes(option.name().replace(/^no-/, "")))
    .map(({ long, argChoices = [] }) => code([long, ...choicesOf(argChoices)].join(" ")))
    .join(" ");
}

export function commandsReference(): string {
  const leaves = commandTree(createProgram()).filter((command) => command.commands.length === 0);
  const topOf = (command: Command): Command => (command.parent?.parent ? topOf(command.parent) : command);
  const sections = Map.groupBy(leaves, (command) => topOf(command).helpGroup().replace(/:$/, ""));
  return [...sections]
    .map(([title, commands]) => {
      const rows = commands.map((command) => [code(usageOf(command)), command.description(), flagsOf(command)]);
      return `### ${title}\n\n${table(["Command", "Purpose", "Flags"], rows)}`;
    })
    .join("\n\n");
}
