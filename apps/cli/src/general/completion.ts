import { Argument, type Command } from "commander";
import { commandPath, commandTree, leaf, print } from "../frame/index.ts";

interface Grammar {
  /** For each command's path, its subcommands, flags and fixed arguments. */
  words: [path: string, words: string[]][];
  /** For each "path flag" that takes a value, the choices, if it has any. */
  values: [pathAndFlag: string, choices: string[]][];
}

function grammarOf(program: Command): Grammar {
  const grammar: Grammar = { words: [], values: [] };
  for (const command of commandTree(program)) {
    const path = commandPath(command);
    const options = command.createHelp().visibleOptions(command);
    const subcommands = command.commands.map((child) => child.name());
    const choices = command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []);
    grammar.words.push([path, [...subcommands, ...choices, ...options.flatMap(({ long }) => long ?? [])]]);
    for (const { long, short, argChoices } of options.filter(({ required }) => required)) {
      for (const flag of [long, short].filter(Boolean)) grammar.values.push([`${path} ${flag}`, argChoices ?? []]);
    }
  }
  return grammar;
}

/** The part that bash and zsh share: given the words before the cursor, it prints the candidates. */
function candidatesFunction({ words, values }: Grammar): string {
  const branches = [...words, ...values].map(([key, offered]) => `    "${key}") echo "${offered.join(" ")}" ;;`);
  return `_airfield_offers() {
  case "$1" in
${branches.join("\n")}
    *) return 1 ;;
  esac
}
_airfield_candidates() {
  local at=airfield flag="" word
  for word in "$@"; do
    if [ -n "$flag" ]; then
      [ "$word" = "=" ] || flag=""
    elif _airfield_offers "$at $word" >/dev/null; then
      case "$word" in -*) flag=" $word" ;; *) at="$at $word" ;; esac
    fi
  done
  _airfield_offers "$at$flag"
}`;
}

function bash(grammar: Grammar): string {
  return `${candidatesFunction(grammar)}
_airfield() {
  local current="\${COMP_WORDS[COMP_CWORD]}"
  COMPREPLY=($(compgen -W "$(_airfield_candidates "\${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "\${current#=}"))
}
complete -o default -F _airfield airfield`;
}

function zsh(grammar: Grammar): string {
  return `#compdef airfield
${candidatesFunction(grammar)}
_airfield() {
  compadd -- $(_airfield_candidates "\${(@)words[2,CURRENT-1]}") || _files
}
if [ "$funcstack[1]" = _airfield ]; then _airfield; else compdef _airfield airfield; fi`;
}

function fish({ words, values }: Grammar): string {
  const branches = [...words, ...values].map(([key, offered]) => `        case "${key}"; echo "${offered.join(" ")}"`);
  return `function __airfield_offers
    switch $argv[1]
${branches.join("\n")}
        case '*'; return 1
    end
end
function __airfield_candidates
    set -l at airfield
    set -l flag ""
    for word in (commandline -opc)[2..]
        if test -n "$flag"
            set flag ""
        else if __airfield_offers "$at $word" >/dev/null
            if string match -q -- '-*' $word; set flag " $word"; else; set at "$at $word"; end
        end
    end
    __airfield_offers "$at$flag" | string split -n ' '; or __fish_complete_path (commandline -ct)
end
complete -c airfield -f -a '(__airfield_candidates)'`;
}

const scripts = { bash, zsh, fish };

export function addCompletion(program: Command): void {
  leaf(program, "completion", "Print a script that completes commands and flags in your shell", [
    "airfield completion bash > ~/.local/share/bash-completion/completions/airfield",
    "airfield completion zsh > ~/.zfunc/_airfield",
    "airfield completion fish > ~/.config/fish/completions/airfield.fish",
  ])
    .addArgument(new Argument("<shell>", "which shell").choices(Object.keys(scripts)))
    .action(async (shell: keyof typeof scripts, _flags: object, command: Command) => {
      const script = scripts[shell](grammarOf(program));
      await print(command, { shell, script }, () => script);
    });
}
