import { commandPath, commandTree } from "../../apps/cli/src/frame/index.ts";
import { createProgram } from "../../apps/cli/src/program.ts";

interface Input {
  required?: true;
  many?: true;
  takesValue?: true;
  choices?: string[];
  default?: unknown;
}

/** By command line, such as "airfield cluster create". A flag stands under each of its spellings. */
export type CommandList = Record<string, { arguments: Input[]; flags: Record<string, Input> }>;

export function presentCommands(): CommandList {
  const commands = commandTree(createProgram()).map((command) => {
    const operands = command.registeredArguments.map(({ required, variadic, argChoices, defaultValue }) => ({
      required: required || undefined,
      many: variadic || undefined,
      choices: argChoices,
      default: defaultValue,
    }));
    const flags = command.options.flatMap((option) => {
      const input = {
        required: option.mandatory || undefined,
        many: option.variadic || undefined,
        takesValue: option.required || option.optional || undefined,
        choices: option.argChoices,
        default: option.defaultValue,
      };
      return [option.short, option.long].flatMap((spelling) => (spelling ? [[spelling, input]] : []));
    });
    return [commandPath(command), { arguments: operands, flags: Object.fromEntries(flags) }];
  });
  return JSON.parse(JSON.stringify(Object.fromEntries(commands)));
}

function inputBreaks(name: string, was: Input | undefined, is: Input | undefined): string[] {
  if (is === undefined) return [`${name} was removed.`];
  const demanded = is.required && !was?.required ? [`${name} is now required.`] : [];
  if (was === undefined) return demanded;
  const refused = is.choices ? (was.choices ?? ["any value"]).filter((value) => !is.choices?.includes(value)) : [];
  return [
    ...demanded,
    ...(was.takesValue === is.takesValue && (is.many || !was.many) ? [] : [`${name} takes another number of values.`]),
    ...("default" in was && JSON.stringify(was.default) !== JSON.stringify(is.default)
      ? [`${name} has another default.`]
      : []),
    ...refused.map((value) => `${name} no longer takes ${value}.`),
  ];
}

/** What would break a script that was written against `before`. */
export function cliBreaks(before: CommandList, now: CommandList): string[] {
  return Object.entries(before).flatMap(([command, was]) => {
    const is = now[command];
    if (is === undefined) return [`${command} was removed.`];
    const operands = Array.from({ length: Math.max(was.arguments.length, is.arguments.length) }, (_, index) =>
      inputBreaks(`argument ${index + 1}`, was.arguments[index], is.arguments[index]),
    );
    const flags = Object.keys({ ...was.flags, ...is.flags }).map((flag) =>
      inputBreaks(flag, was.flags[flag], is.flags[flag]),
    );
    return [...operands, ...flags].flat().map((line) => `${command}: ${line}`);
  });
}
