import type { Leftover } from "@airfield/domain";
import type { Command } from "commander";
import { ask, progress, RefusedInput, refuseOrg } from "../frame/index.ts";

export const datastoreFlag = "--datastore <name>";
export const regionFlag = "--region <name>";
export const reasonFlag = ["--reason <text>", "why; it goes on record"] as const;

export interface PlaceFlags {
  datastore?: string;
  region?: string;
}

export function placeOf({ datastore, region }: Pick<Leftover, "datastore" | "region">): string {
  return datastore ? `datastore ${datastore.name}` : `region ${region?.name}`;
}

/** A command that acts on one thing, or on all of a datastore's or a region's. */
export function oneOrAll(
  command: Command,
  id: string | undefined,
  { datastore, region }: PlaceFlags,
): { id: string } | { datastore: string } | { region: string } {
  const [target, ...others] = [
    ...(id === undefined ? [] : [{ id }]),
    ...(datastore === undefined ? [] : [{ datastore }]),
    ...(region === undefined ? [] : [{ region }]),
  ];
  if (target === undefined || others.length > 0)
    throw new RefusedInput("Give either an id or --datastore or --region.");
  if (id === undefined) refuseOrg(command, "Leave it out, or give an id.");
  return target;
}

/** Shows what is at stake, and has a person at a terminal type the name. A script means what it says. */
export async function typedName(command: Command, name: string, stakes: string): Promise<string> {
  if (command.opts<{ yes?: boolean }>().yes || !process.stdin.isTTY) return name;
  progress(stakes);
  return ask(`Type ${name} to go on:`);
}
