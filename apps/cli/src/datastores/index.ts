import type { Command } from "commander";

export function addDatastoreCommands(_program: Command): void {}
