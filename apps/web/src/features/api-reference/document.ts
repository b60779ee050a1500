/** The parts of OpenAPI that the page shows. */
export interface Schema {
  type?: string | string[];
  format?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}

interface Body {
  content?: { "application/json"?: { schema?: Schema; example?: unknown } };
}

interface Operation {
  summary?: string;
  tags?: string[];
  security?: unknown[];
  parameters?: {
    name: string;
    in: string;
    required?: boolean;
    description?: string;
    schema?: Schema;
    example?: unknown;
  }[];
  requestBody?: Body;
  responses?: Record<string, Body>;
}

export interface ApiDocument {
  paths: Record<string, Record<string, Operation>>;
}

export interface Route extends Operation {
  method: string;
  path: string;
}

export interface FieldRow {
  name: string;
  type: string;
  required: boolean;
  description: string;
}

export const apiPrefix = "/api/v1";

export function routesOf({ paths }: ApiDocument): Route[] {
  return Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
}

function variantsOf(schema: Schema): Schema[] {
  return (schema.anyOf ?? schema.oneOf)?.flatMap(variantsOf) ?? [schema];
}

function typeOf(schema: Schema): string {
  const names = variantsOf(schema).flatMap((variant) => {
    const values = variant.const === undefined ? variant.enum : [variant.const];
    if (values) return values.map((value) => JSON.stringify(value));
    if (variant.items) return `list of ${typeOf(variant.items)}`;
    return variant.format ?? variant.type ?? "any";
  });
  return [...new Set(names)].join(" | ");
}

function rowOf(name: string, schema: Schema, required: boolean): FieldRow {
  const description = [schema, ...variantsOf(schema)].find((part) => part.description)?.description;
  const fallback = schema.default === undefined ? undefined : `Default: ${JSON.stringify(schema.default)}`;
  return { name, type: typeOf(schema), required, description: [description, fallback].filter(Boolean).join(". ") };
}

/** Nested fields come flat, named by their path. */
function rowsOf(schema: Schema, path: string): FieldRow[] {
  const rows = variantsOf(schema).flatMap(({ items, properties = {}, required = [] }) => {
    if (items) return rowsOf(items, `${path}[]`);
    return Object.entries(properties).flatMap(([key, field]) => {
      const name = path === "" ? key : `${path}.${key}`;
      return [rowOf(name, field, required.includes(key)), ...rowsOf(field, name)];
    });
  });
  return [...new Map(rows.map((row) => [row.name, row])).values()];
}

export function bodyRows(body: Body | undefined): FieldRow[] {
  return rowsOf(body?.content?.["application/json"]?.schema ?? {}, "");
}

export function parameterRows({ parameters = [] }: Route, place: string): FieldRow[] {
  return parameters
    .filter((parameter) => parameter.in === place)
    .map(({ name, schema, description, required = false }) => rowOf(name, { description, ...schema }, required));
}

export function curlExample({ method, path, parameters = [], security, requestBody }: Route, origin: string): string {
  const examples = (place: string): string[][] =>
    parameters.filter((each) => each.in === place && each.required).map(({ name, example }) => [name, String(example)]);
  const segments = Object.fromEntries(examples("path"));
  const url = new URL(apiPrefix + path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(segments[name])), origin);
  url.search = String(new URLSearchParams(examples("query")));
  const body = JSON.stringify(requestBody?.content?.["application/json"]?.example ?? {});
  return [
    `curl${method === "GET" ? "" : ` -X ${method}`} '${url}'`,
    ...(security?.length ? ['-H "Authorization: Bearer $AIRFIELD_TOKEN"'] : []),
    ...(body === "{}" ? [] : [`--json '${body}'`]),
  ].join(" \\\n  ");
}
