import { type AirfieldError, type FieldIssue, refuseFields, type SpecField, specFields } from "@airfield/domain";

/** A parsed document with its aliases expanded, in which every value knows its line. */
export type Tree = { line: number } & (
  | { kind: "scalar"; value: unknown; source: string /** Written without quotes or a tag. */; plain: boolean }
  | { kind: "list"; items: Tree[] }
  | { kind: "map"; entries: Map<string, Tree> }
);

function pathsOf(wanted: SpecField["type"]): string[] {
  return specFields.filter(({ type }) => type === wanted).map(({ path }) => `spec.${path}`);
}

const numberFields = new Set([...pathsOf("count"), "spec.controlPlane.deployment.replicas"]);
const switchFields = new Set(pathsOf("switch"));
const innerSwitches = /^spec\.(featureGates\.\w+|auditPolicy\.(rules\.)?omitManagedFields)$/;
const wordFields = /^(metadata\.)?(name$|labels\.)|\.extraArgs\./;
const labelFields = /^(metadata\.)?labels\./;
// No field above is near this long. Cutting paths keeps a huge key from being copied for each value under it.
const longestPath = 200;

export function child(tree: Tree | undefined, key: string): Tree | undefined {
  const found = tree?.kind === "map" ? tree.entries.get(key) : undefined;
  return found?.kind === "scalar" && found.value === null ? undefined : found;
}

export function textOf(tree: Tree | undefined): string | undefined {
  return tree?.kind === "scalar" ? tree.source : undefined;
}

/** Plain data, in which the field decides a scalar's type: `version: 1.30` and `name: 007` stay as they were typed. */
export function toData(tree: Tree, path = ""): unknown {
  if (tree.kind === "list") return tree.items.map((item) => toData(item, path));
  if (tree.kind === "map") {
    const under = (key: string): string => (path === "" ? key : `${path}.${key}`).slice(0, longestPath);
    return Object.fromEntries(Array.from(tree.entries, ([key, value]) => [key, toData(value, under(key))]));
  }
  const { value, source } = tree;
  if (value === null) return labelFields.test(path) ? "" : null;
  // A leading zero is octal to kubectl and decimal to YAML 1.2, so it is left as text, to be refused.
  if (numberFields.has(path)) return /^(0|-?[1-9]\d*)(\.\d+)?$/.test(source) ? Number(source) : source;
  if ((switchFields.has(path) || innerSwitches.test(path)) && /^(true|yes|on|false|no|off)$/i.test(source))
    return /^(true|yes|on)$/i.test(source);
  return typeof value === "boolean" && !wordFields.test(path) ? value : source;
}

/** The line of a field such as `spec.network.podCidrs[0]`, or of the nearest part of it that the file has. */
export function lineOf(tree: Tree, field: string): number {
  if (tree.kind === "list") {
    const [index = "", digits] = /^\[(\d+)\]\.?/.exec(field) ?? [];
    const item = tree.items[Number(digits)];
    return item === undefined ? tree.line : lineOf(item, field.slice(index.length));
  }
  if (tree.kind === "scalar") return tree.line;
  const exact = tree.entries.get(field) ?? tree.entries.get(field.replace(/^"(.*)"$/, "$1"));
  if (exact !== undefined) return exact.line;
  const [step = "", key = ""] = /^([^.[]+)\.?/.exec(field) ?? [];
  const next = tree.entries.get(key);
  return next === undefined ? tree.line : lineOf(next, field.slice(step.length));
}

export function atLine(line: number, { field, message }: FieldIssue): FieldIssue {
  return { field, message: `${message} (line ${line})` };
}

export function refuseLine(line: number, message: string): AirfieldError {
  return refuseFields([atLine(line, { field: "", message })]);
}
