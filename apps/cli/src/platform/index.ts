import type { Command } from "commander";
import { addInspectionCommands } from "./inspection.ts";
import { addLifecycleCommands } from "./lifecycle.ts";
import { addServiceCommands } from "./service.ts";

export function addPlatformCommands(program: Command): void {
  addLifecycleCommands(program);
  addInspectionCommands(program);
  addServiceCommands(program);
}
