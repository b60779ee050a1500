import type { Command } from "commander";

export function addIdentityCommands(_program: Command): void {}
