import type { Command } from "commander";
import { adminGroup, group } from "../frame/index.ts";
import { addBackups } from "./backups.ts";
import { addMoves } from "./moves.ts";
import { addRestore } from "./restore.ts";
import { addUndo } from "./undo.ts";

export function addBackupCommands(program: Command): void {
  const backups = group(program, "backup", "Back up clusters, and restore them");
  addBackups(backups);
  addRestore(backups);
  addUndo(backups, group(program, "cluster", "Create, change and connect to control planes"));
  addMoves(adminGroup(program));
}
