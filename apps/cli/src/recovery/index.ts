import type { Command } from "commander";
import { adminGroup, group } from "../frame/index.ts";
import { addMasterKeyCommands } from "./master-key.ts";

export function addRecoveryCommands(program: Command): void {
  addMasterKeyCommands(group(adminGroup(program), "master-key", "See and rotate the key that seals all others"));
}
