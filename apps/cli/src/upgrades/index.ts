import type { Command } from "commander";
import { group } from "../frame/index.ts";
import { addRecovery } from "./recover.ts";
import { addRollouts } from "./rollouts.ts";
import { addUpgrade } from "./upgrade.ts";

export function addUpgradeCommands(program: Command): void {
  const cluster = group(program, "cluster", "");
  addUpgrade(cluster);
  addRecovery(cluster);
  addRollouts(program);
}
