import { appRouter, bodyLimits, exampleOf } from "@airfield/api";
import type { PlainRequest } from "./send.ts";

type Schema = Parameters<typeof exampleOf>[0];
type Path = (string | number)[];

export interface Procedure {
  path: string;
  type: "query" | "mutation" | "subscription";
  rest: { method: string; path: string } | undefined;
  /** Undefined for one that takes no input. */
  schema: Schema | undefined;
}

interface Definition {
  type: Procedure["type"];
  meta?: { openapi?: Procedure["rest"] };
  inputs: { toJSONSchema(options: object): Schema }[];
}

export const procedures: Procedure[] = Object.entries(
  appRouter._def.procedures as unknown as Record<string, { _def: Definition }>,
).map(([path, { _def }]) => ({
  path,
  type: _def.type,
  rest: _def.meta?.openapi,
  schema: _def.inputs[0]?.toJSONSchema({ io: "input", unrepresentable: "any" }),
}));

/** It takes six bytes in JSON, and seven when a message quotes it. */
export const junk = (length: number): string => "\u0001".repeat(length);

export function unknownKeys(count: number, length = 1): Record<string, number> {
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`_${index.toString(36)}`.padEnd(length, junk(1)), 1]),
  );
}

/** How much junk fits: a query travels in the URL, which Node holds to 16 KiB with the headers. */
function roomOf({ type }: Procedure): { characters: number; keys: number; values: number } {
  if (type !== "mutation") return { characters: 1700, keys: 100, values: 500 };
  return {
    characters: Math.floor(bodyLimits.bytes / 6) - 500,
    keys: bodyLimits.keys - 50,
    values: bodyLimits.values - 100,
  };
}

function fieldsOf(schema: Schema, path: Path = []): { path: Path; schema: Schema }[] {
  const variants = schema.anyOf ?? schema.oneOf;
  if (variants) return variants.flatMap((variant) => fieldsOf(variant, path));
  const inner = Object.entries(schema.properties ?? {}).flatMap(([name, field]) =>
    fieldsOf(field as Schema, [...path, name]),
  );
  return [{ path, schema }, ...inner];
}

function withValue(input: unknown, [key, ...inner]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const fields = (input ?? {}) as Record<string, unknown>;
  return { ...fields, [key]: withValue(fields[key], inner, value) };
}

/** As many unknown keys as fit, each as long as fits. No procedure that has an input takes this. */
export function fullOfKeys(procedure: Procedure): object {
  const { characters, keys } = roomOf(procedure);
  return {
    ...(exampleOf(procedure.schema ?? { type: "object" }) as object),
    ...unknownKeys(keys, Math.floor(characters / keys) - 3),
  };
}

/** A valid input with one field at a time filled with junk up to its own limit, which gets past the schema. */
export function eachFieldFull(procedure: Procedure): { field: string; input: unknown }[] {
  const { schema } = procedure;
  if (schema === undefined) return [];
  const room = roomOf(procedure);
  const fillings = ({ type, maxLength, maxItems, items, properties }: Schema): unknown[] => {
    if (type === "string") return [junk(Math.min(maxLength ?? Infinity, room.characters))];
    if (type === "object")
      return properties ? [unknownKeys(30, Math.min(400, room.characters / 40))] : [unknownKeys(room.keys)];
    if (type !== "array") return [];
    const count = Math.min(maxItems ?? Infinity, room.values);
    const length = Math.min((items as Schema).maxLength ?? Infinity, Math.floor(room.characters / count) - 1);
    return [Array(count).fill(1), Array(count).fill(junk(Math.max(length, 1)))];
  };
  return fieldsOf(schema)
    .filter(({ path }) => path.length > 0)
    .flatMap((field) =>
      fillings(field.schema).map((value) => ({
        field: field.path.join("."),
        input: withValue(exampleOf(schema), field.path, value),
      })),
    );
}

export function overTrpc({ path, type }: Pick<Procedure, "path" | "type">, input: unknown): PlainRequest {
  const json = JSON.stringify(input);
  if (type === "mutation") return { method: "POST", path: `/api/trpc/${path}`, body: json };
  return { method: "GET", path: `/api/trpc/${path}?input=${encodeURIComponent(json)}` };
}

export function overRest({ method, path }: NonNullable<Procedure["rest"]>, input: unknown): PlainRequest {
  const fields = new Map(Object.entries(input as Record<string, string>));
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => {
    const segment = encodeURIComponent(String(fields.get(name)).slice(0, 1000));
    fields.delete(name);
    return segment;
  });
  if (method === "GET") return { method, path: `/api/v1${filled}?${new URLSearchParams([...fields])}` };
  return { method, path: `/api/v1${filled}`, body: JSON.stringify(Object.fromEntries(fields)) };
}

/** Bodies at and past the limits that every route shares. */
export const malformedBodies: Record<string, NonNullable<PlainRequest["body"]>> = {
  "too many keys": JSON.stringify(unknownKeys(200_000)),
  "too many values": JSON.stringify(Array(1_000_000).fill(1)),
  "too large": " ".repeat(bodyLimits.bytes + 1),
  "one long key": JSON.stringify({ ["k".repeat(bodyLimits.bytes - 100)]: "\0" }),
  "deeply nested": `{"a":${"[".repeat(bodyLimits.values - 1)}${"]".repeat(bodyLimits.values - 1)}}`,
  "not JSON": "x".repeat(bodyLimits.bytes),
  "not UTF-8": new Uint8Array(bodyLimits.bytes).fill(0xff),
};

const header = "apiVersion: airfield/v1\nkind: Cluster\nmetadata: { name: x }\n";
const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join("");

/** Refused both as clusters and as a bundle, as late as can be. */
export const malformedManifests: Record<string, string> = {
  "40,000 keys": `${header}spec:\n${lines(40_000, (index) => `  k${index}: 1\n`)}: [`,
  "a fault in the last line": `${lines(13, (outer) => `k${outer}:\n${lines(4900, (index) => ` - v${index}\n`)}`)}: [`,
  "aliases of aliases": `a0: &a0 [x, x]\n${lines(30, (index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]\n`)}`,
  "faults in every document": lines(200, () => `---\nkind: Cluster\nspec: ${JSON.stringify(unknownKeys(8, 90))}\n`),
};
