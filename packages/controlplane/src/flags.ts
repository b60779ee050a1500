import type { RenderedFile } from "@airfield/domain";
import { pathOf } from "./files.ts";

/** A flag's value is text, or a file of the rendering. An undefined one is left out. */
export type Flags = Record<string, string | RenderedFile | undefined>;

export interface Argument {
  name: string;
  value: string | undefined;
}

/** Reads `--name` or `--name=value`. To Kubernetes an underscore in a name is a dash. */
export function parseArgument(text: string): Argument | undefined {
  const [, name, value] = /^--([a-z][a-z0-9_-]*)(?:=(.*))?$/.exec(text) ?? [];
  return name === undefined ? undefined : { name: name.replaceAll("_", "-"), value };
}

/** The items of a flag that takes a list, over all its uses. */
export function listedIn(args: readonly string[], name: string): string[] {
  const uses = args.map(parseArgument).filter((argument) => argument?.name === name);
  return uses.flatMap((argument) => argument?.value?.split(",") ?? []).filter(Boolean);
}

/** Sorted by name. A user's flag replaces the default of its name; repeats keep their order. */
export function commandLine(defaults: Flags, extraArgs: readonly string[]): string[] {
  const byName = new Map<string, string[]>();
  for (const [name, value] of Object.entries(defaults)) {
    if (value !== undefined) byName.set(name, [`--${name}=${typeof value === "string" ? value : pathOf(value)}`]);
  }
  for (const [name, given] of Map.groupBy(extraArgs, (text) => parseArgument(text)?.name ?? text))
    byName.set(name, given);
  return [...byName.keys()].sort().flatMap((name) => byName.get(name) ?? []);
}

export function filesIn(flags: Flags): RenderedFile[] {
  return Object.values(flags).filter((value) => typeof value === "object");
}

export function commaList(items: readonly string[]): string | undefined {
  return items.length === 0 ? undefined : items.join(",");
}
