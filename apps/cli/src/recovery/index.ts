import type { Command } from "commander";
import { adminGroup, group } from "../frame/index.ts";
import { addArchiveCommands } from "./archive.ts";
import { addMasterKeyCommands } from "./master-key.ts";

export function addRecoveryCommands(program: Command): void {
  addArchiveCommands(group(program, "platform", "Back up all of Airfield on this machine, and restore it"));
  addMasterKeyCommands(group(adminGroup(program), "master-key", "See and rotate the key that seals all others"));
}
