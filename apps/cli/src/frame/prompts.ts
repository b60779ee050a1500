import type { Command } from "commander";
import { printable } from "./text.ts";

export function withYes(command: Command): Command {
  return command.option("-y, --yes", "do not ask for confirmation");
}

/** One line from the terminal; empty if it is closed or interrupted first. */
export async function ask(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once("close", () => resolve(""));
    terminal.question(`${printable(question)} `, resolve);
  });
  terminal.close();
  return answer.trim();
}

/** Throws unless the person at the terminal agrees. A script has nobody to ask, and means what it says. */
export async function confirm(command: Command, question: string): Promise<void> {
  if (command.opts<{ yes?: boolean }>().yes || !process.stdin.isTTY) return;
  if (!/^y(es)?$/i.test(await ask(`${question} [y/N]`))) throw new Error("Cancelled. Nothing was changed.");
}
