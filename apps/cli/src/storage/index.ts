import type { Command } from "commander";
import { adminGroup, group } from "../frame/index.ts";
import { addDefragmentCommands } from "./defragment.ts";
import { addStorageCommand } from "./storage.ts";

export function addStorageCommands(program: Command): void {
  addStorageCommand(group(program, "cluster", ""));
  addDefragmentCommands(group(adminGroup(program), "datastore", ""));
}
