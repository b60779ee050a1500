import { isDeepStrictEqual } from "node:util";

export interface Schema {
  type?: string | string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  propertyNames?: Schema;
  items?: Schema;
  enum?: unknown[];
  const?: unknown;
  [keyword: string]: unknown;
}

const upperBounds = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];
const lowerBounds = ["minimum", "exclusiveMinimum", "minLength", "minItems"];

function formsOf(schema: Schema): Schema[] {
  const { anyOf, oneOf, ...rest } = schema;
  const choices = anyOf ?? oneOf ?? (Array.isArray(rest.type) ? rest.type.map((type) => ({ type })) : undefined);
  return choices?.flatMap((choice) => formsOf({ ...rest, ...choice })) ?? [schema];
}

function holds(wide: Schema, narrow: Schema): boolean {
  return wide.type === undefined || wide.type === narrow.type || (wide.type === "number" && narrow.type === "integer");
}

function valuesOf(schema: Schema): unknown[] | undefined {
  return "const" in schema ? [schema.const] : schema.enum;
}

function partsOf(before: Schema, now: Schema, path: string, compare: typeof inputBreaks): string[] {
  const fields = Object.entries(before.properties ?? {}).flatMap(([name, field]) => {
    const kept = now.properties?.[name];
    return kept ? compare(field, kept, `${path}.${name}`) : [`${path}.${name} was removed.`];
  });
  const others = (["items", "additionalProperties", "propertyNames"] as const).flatMap((part) => {
    const [was, is] = [before[part], now[part]];
    if (typeof was !== "object") return [];
    return is === false ? [`${path}[] was removed.`] : compare(was, typeof is === "object" ? is : {}, `${path}[]`);
  });
  return [...fields, ...others];
}

/** Each of `forms` needs a counterpart of its type; of several, the closest counts. */
function matchForms(forms: Schema[], breaksOf: (form: Schema) => string[][], none: (form: Schema) => string): string[] {
  return forms.flatMap((form) => breaksOf(form).sort((a, b) => a.length - b.length)[0] ?? [none(form)]);
}

function inputFormBreaks(before: Schema, now: Schema, path: string): string[] {
  const tighter = (keyword: string, sign: number): boolean =>
    keyword in now && !(sign * (Number(now[keyword]) - Number(before[keyword])) >= 0);
  const [was, is] = [valuesOf(before), valuesOf(now)];
  const changed = [
    ...upperBounds.filter((keyword) => tighter(keyword, 1)),
    ...lowerBounds.filter((keyword) => tighter(keyword, -1)),
    ...["pattern", "format"].filter((keyword) => keyword in now && now[keyword] !== before[keyword]),
    ...("default" in before && !isDeepStrictEqual(before.default, now.default) ? ["default"] : []),
  ];
  const refused = is ? (was ?? ["any value"]).filter((value) => !is.includes(value)) : [];
  const demanded = (now.required ?? []).filter((name) => !before.required?.includes(name));
  return [
    ...changed.map((keyword) => `${path} has another ${keyword}.`),
    ...refused.map((value) => `${path} no longer takes ${value}.`),
    ...demanded.map((name) => `${path}.${name} is now required.`),
    ...partsOf(before, now, path, inputBreaks),
  ];
}

/** How a value that was accepted before could now be refused, or mean something else. */
export function inputBreaks(before: Schema, now: Schema, path: string): string[] {
  return matchForms(
    formsOf(before),
    (was) => formsOf(now).flatMap((is) => (holds(is, was) ? [inputFormBreaks(was, is, path)] : [])),
    ({ type = "any value" }) => `${path} no longer takes ${type}.`,
  );
}

function outputFormBreaks(before: Schema, now: Schema, path: string): string[] {
  const is = valuesOf(now);
  const dropped = is ? (valuesOf(before) ?? []).filter((value) => !is.includes(value)) : [];
  const optional = (before.required ?? []).filter((name) => now.properties?.[name] && !now.required?.includes(name));
  return [
    ...("format" in before && before.format !== now.format ? [`${path} has another format.`] : []),
    ...dropped.map((value) => `${path} is never ${value} any more.`),
    ...optional.map((name) => `${path}.${name} may now be missing.`),
    ...partsOf(before, now, path, outputBreaks),
  ];
}

/** How an answer could now lack what a program reads. Further fields and further values of an enum are allowed. */
export function outputBreaks(before: Schema, now: Schema, path: string): string[] {
  return matchForms(
    formsOf(now),
    (is) => formsOf(before).flatMap((was) => (holds(was, is) ? [outputFormBreaks(was, is, path)] : [])),
    ({ type = "any value" }) => `${path} may now be ${type}.`,
  );
}
