import type { Command } from "commander";
import { adminGroup, group } from "../frame/index.ts";
import { addBackups } from "./backups.ts";
import { addMoves } from "./moves.ts";
import { addRestore } from "./restore.ts";

export function addBackupCommands(program: Command): void {
  const backups = group(program, "backup", "Back up clusters, and restore them");
  addBackups(backups);
  addRestore(backups);
  addMoves(adminGroup(program));
}
