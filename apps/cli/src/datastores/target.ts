import type { Command } from "commander";
import { ask, progress, RefusedInput, refuseOrg } from "../frame/index.ts";

export const datastoreFlag = "--datastore <name>";
export const reasonFlag = ["--reason <text>", "why; it goes on record"] as const;

/** A command that acts on one thing, or on all of a datastore's. */
export function oneOrAll(
  command: Command,
  id: string | undefined,
  datastore: string | undefined,
): { id: string } | { datastore: string } {
  if (datastore === undefined && id !== undefined) return { id };
  if (id !== undefined || datastore === undefined) throw new RefusedInput("Give either an id or --datastore.");
  refuseOrg(command, "Leave it out, or give an id in place of --datastore.");
  return { datastore };
}

/** Shows what is at stake, and has a person at a terminal type the name. A script means what it says. */
export async function typedName(command: Command, name: string, stakes: string): Promise<string> {
  if (command.opts<{ yes?: boolean }>().yes || !process.stdin.isTTY) return name;
  progress(stakes);
  return ask(`Type ${name} to go on:`);
}
