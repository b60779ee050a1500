import { type Command, Option } from "commander";

export interface GlobalFlags {
  org?: string;
  output?: "json" | "yaml";
}

const examplesByCommand = new WeakMap<Command, string[]>();

/** A command that only holds others, such as `admin`. Asking twice gives the same one. */
export function group(parent: Command, name: string, summary: string): Command {
  return parent.commands.find((child) => child.name() === name) ?? parent.command(name).description(summary);
}

export function adminGroup(program: Command): Command {
  return group(program, "admin", "Look after the whole platform (operators only)");
}

/** `usage` is the name and the arguments, as in `create <name>`. Examples are whole command lines. */
export function leaf(parent: Command, usage: string, summary: string, examples: string[]): Command {
  const command = parent.command(usage).description(summary);
  setExamples(command, examples);
  return command;
}

export function setExamples(command: Command, examples: string[]): void {
  examplesByCommand.set(command, examples);
}

export function examplesOf(command: Command): string[] {
  return examplesByCommand.get(command) ?? command.commands.flatMap((child) => examplesOf(child).slice(0, 1));
}

export function commandTree(command: Command): Command[] {
  return [command, ...command.commands.flatMap(commandTree)];
}

export function commandPath(command: Command): string {
  return command.parent ? `${commandPath(command.parent)} ${command.name()}` : command.name();
}

export function globalFlags(command: Command): GlobalFlags {
  return command.optsWithGlobals<GlobalFlags>();
}

/** Gives every command the global flags and its examples. Call it once the tree is whole. */
export function completeCommands(program: Command): void {
  for (const command of commandTree(program)) {
    command
      .optionsGroup("Global options:")
      .option("--org <name>", "the organisation to act in")
      .addOption(new Option("-o, --output <format>", "print the result for a program").choices(["json", "yaml"]))
      .helpOption("-h, --help", "show this help")
      .showHelpAfterError(`Run \`${commandPath(command)} --help\` for its usage and examples.`);
    const lines = examplesOf(command).map((example) => `  ${example}`);
    if (lines.length > 0) command.addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
  }
}
