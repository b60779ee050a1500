import type { Command } from "commander";
import { adminGroup, globalFlags } from "./commands.ts";
import { RefusedInput } from "./errors.ts";
import { warn } from "./output.ts";

/** Every command takes --org, so that scripts can pass it throughout. */
export function warnOfUnusedOrg(program: Command): void {
  adminGroup(program).hook("preAction", (_admin, command) => {
    if (globalFlags(command).org !== undefined) warn("--org: It does not narrow an admin command.");
  });
}

/** For a change that would do harm if someone took it to be confined to one organisation. */
export function refuseOrg(command: Command, remedy: string): void {
  if (globalFlags(command).org !== undefined)
    throw new RefusedInput(`--org: This reaches every organisation. ${remedy}`);
}
