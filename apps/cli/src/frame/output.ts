import type { Command } from "commander";
import { globalFlags } from "./commands.ts";
import { printable } from "./text.ts";

/** Writes to stdout as it is, for documents that programs read. */
export function printRaw(text: string): void {
  process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

/** Prints a command's result: `value` under `-o`, and otherwise the text for people. */
export async function print(command: Command, value: unknown, forPeople: () => string): Promise<void> {
  const { output } = globalFlags(command);
  if (output === "json") return printRaw(JSON.stringify(value, null, 2));
  if (output === "yaml") return printRaw(await toYaml(value));
  const text = printable(forPeople());
  if (text !== "") printRaw(text);
}

export async function toYaml(value: unknown): Promise<string> {
  const { stringify } = await import("yaml");
  // Quoted wherever a YAML 1.1 reader, such as kubectl, would take "no" or "1:30" for something else.
  return stringify(value, { lineWidth: 0, aliasDuplicateObjects: false, compat: "yaml-1.1" });
}

export function progress(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function warn(...warnings: string[]): void {
  for (const warning of warnings) progress(`warning: ${warning}`);
}
