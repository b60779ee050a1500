import { type Command, Help, type HelpConfiguration } from "commander";
import { commandTree, setExamples } from "./frame/index.ts";

const sections: Record<string, string[]> = {
  "On this machine:": ["up", "down", "status", "doctor", "service", "platform"],
  "Clusters:": ["cluster", "bundle", "catalogue", "backup", "event", "region", "version"],
  "For operators:": ["admin"],
  "Access:": [
    "login",
    "logout",
    "whoami",
    "token",
    "org",
    "member",
    "invitation",
    "apikey",
    "access",
    "revocation",
    "audit",
  ],
  "Billing:": ["usage", "quota", "hook"],
};
const otherSection = "Other:";
const mostChoicesListed = 12;

export const helpLayout: HelpConfiguration = {
  subcommandTerm: (command) =>
    [
      command.name(),
      ...command.registeredArguments.map((argument) =>
        argument.required ? `<${argument.name()}>` : `[${argument.name()}]`,
      ),
    ].join(" "),
  optionDescription: (option) =>
    (option.argChoices?.length ?? 0) > mostChoicesListed ? option.description : new Help().optionDescription(option),
};

/** Sorts the top-level commands under headings, and starts a newcomer off. Call it once the tree is whole. */
export function arrangeHelp(program: Command): void {
  for (const command of program.commands) {
    command.helpGroup(
      Object.entries(sections).find(([, names]) => names.includes(command.name()))?.[0] ?? otherSection,
    );
  }
  program.commandsGroup(otherSection);
  for (const command of commandTree(program)) {
    if (command.commands.length > 0) command.helpCommand("help [command]", "Show a command's usage and examples");
  }
  setExamples(program, [
    "airfield up --detach",
    "airfield cluster create shop --wait",
    "airfield cluster kubeconfig shop > shop.kubeconfig",
    "airfield cluster create --help",
  ]);
}
