import type { ClusterSpecInput } from "@airfield/domain";
import { flagName, type SpecField, specFields } from "@airfield/domain/spec-fields";
import { type Command, InvalidArgumentError, Option } from "commander";
import { RefusedInput, readText, repeated, wholeNumber } from "../frame/index.ts";
import { assignment } from "./assignments.ts";

function gateValue(value: string): boolean {
  if (value !== "true" && value !== "false") throw new InvalidArgumentError("Write Name=true or Name=false.");
  return value === "true";
}

// An empty text would reset the field.
async function loadText(flag: string, file: string): Promise<string> {
  const text = await readText(flag, file);
  if (text.trim() === "") throw new RefusedInput(`${flag}: The file is empty.`);
  return text;
}

export async function loadYaml(flag: string, file: string): Promise<unknown> {
  const [{ parseDocument }, { pasteFault }, source] = await Promise.all([
    import("yaml"),
    import("@airfield/manifest"),
    readText(flag, file),
  ]);
  const document = parseDocument(source, { merge: true });
  const [error] = document.errors;
  if (error)
    throw new RefusedInput(
      `${flag}: The file is not one YAML or JSON document. ${(pasteFault(source) ?? error).message}`,
    );
  let value: unknown;
  try {
    value = JSON.parse(JSON.stringify(document.toJS()));
  } catch {
    throw new RefusedInput(`${flag}: The file's aliases are unknown, circular or too many. Write them out.`);
  }
  // In a patch, null would remove the policy.
  if (value === null) throw new RefusedInput(`${flag}: The file is empty.`);
  return value;
}

function optionOf(field: SpecField): Option {
  const { flag, help } = field;
  switch (field.type) {
    case "count":
      return new Option(flag, help).argParser(wholeNumber);
    case "choice":
      return new Option(flag, help).choices(field.choices);
    case "list":
      return new Option(flag, `${help} (repeatable)`).argParser(repeated);
    case "gates":
      return new Option(flag, `${help} (repeatable)`).argParser(assignment(gateValue));
    default:
      return new Option(flag, help);
  }
}

/** For the fields whose flag names a file. */
const loaders: Partial<Record<SpecField["type"], typeof loadYaml>> = { file: loadText, document: loadYaml };

/** What `--clear` takes, and the field or section that each resets. */
export const clearablePaths: Record<string, string> = Object.fromEntries([
  ...specFields.map((field) => [flagName(field), field.path]),
  ...specFields.flatMap(({ section, path }) =>
    section.clearedAs ? [[section.clearedAs, path.replace(/\.\w+$/, "")]] : [],
  ),
]);

/** The headings of `--help`, by the spec's top-level field. */
const headings: Record<string, string> = {
  endpoint: "Endpoint:",
  network: "Network, fixed at creation:",
  extraArgs: "Components:",
  featureGates: "Components:",
  admissionPlugins: "Components:",
  auditPolicy: "Components:",
  cloudProvider: "Components:",
  oidc: "OIDC:",
  addons: "Add-ons:",
  maintenanceWindow: "Maintenance window:",
  sleep: "Sleep:",
  backups: "Backups:",
  deletion: "Deletion:",
};

export function withSpecFlags(command: Command): Command {
  command
    .optionsGroup("Settings:")
    .option("--label <key=value>", "set a label, or remove it with key- (repeatable)", assignment(String));
  for (const field of specFields) {
    command.optionsGroup(headings[field.path.replace(/\..*/, "")] ?? "Settings:").addOption(optionOf(field));
    if (field.type === "switch") command.option(`--no-${flagName(field)}`, field.helpOff);
  }
  return command.optionsGroup("Options:");
}

type Tree = { [field: string]: unknown };

function setAt(tree: Tree, path: string, value: unknown): void {
  const [field = "", ...inner] = path.split(".");
  tree[field] = inner.length === 0 ? value : { ...(tree[field] as Tree | undefined) };
  if (inner.length > 0) setAt(tree[field] as Tree, inner.join("."), value);
}

/** The fields that the flags set, as a merge patch. The server checks the values, and names the field of a bad one. */
export async function specFrom(command: Command, cleared: string[] = []): Promise<ClusterSpecInput> {
  const spec: Tree = {};
  for (const [name, path] of Object.entries(clearablePaths)) {
    if (cleared.includes(name)) setAt(spec, path, null);
  }
  for (const field of specFields) {
    const { path } = field;
    const [flag, load] = [optionOf(field), loaders[field.type]];
    const value = command.getOptionValue(flag.attributeName());
    if (value === undefined) continue;
    const clash = cleared.find((name) => `${path}.`.startsWith(`${clearablePaths[name]}.`));
    if (clash) throw new RefusedInput(`--clear ${clash}: It contradicts --${flag.name()}. Leave one out.`);
    setAt(spec, path, load ? await load(`--${flag.name()}`, value) : value);
  }
  return spec;
}
