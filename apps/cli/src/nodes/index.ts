import type { Command } from "commander";
import { addNodeCommandLines } from "./commands.ts";
import { addNodeList } from "./list.ts";
import { addJoinTokens } from "./tokens.ts";

export function addNodeCommands(cluster: Command): void {
  for (const add of [addNodeList, addNodeCommandLines, addJoinTokens]) add(cluster);
}
