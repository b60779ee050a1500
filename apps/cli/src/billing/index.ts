import type { Command } from "commander";
import { addHookCommands } from "./hooks.ts";
import { addOrganizationCommands } from "./organizations.ts";
import { addPlanCommands } from "./plans.ts";
import { addUsageCommands } from "./usage.ts";

export function addBillingCommands(program: Command): void {
  addUsageCommands(program);
  addHookCommands(program);
  addPlanCommands(program);
  addOrganizationCommands(program);
}
