import { z } from "zod";

/** What a view is made from: the same fields, with times still as dates. */
type Source<View> = string extends View
  ? View | Date
  : View extends object
    ? { readonly [Field in keyof View]: Source<View[Field]> }
    : View;

function project(schema: unknown, value: unknown): unknown {
  if (value instanceof Date) return value.toISOString();
  if (value === null || typeof value !== "object") return value;
  if (schema instanceof z.ZodNullable || schema instanceof z.ZodOptional) return project(schema.unwrap(), value);
  if (schema instanceof z.ZodArray && Array.isArray(value)) return value.map((item) => project(schema.element, item));
  if (!(schema instanceof z.ZodObject)) return value;
  const present = Object.entries(schema.shape).filter(([field]) => field in value);
  return Object.fromEntries(present.map(([field, inner]) => [field, project(inner, Reflect.get(value, field))]));
}

/** Takes only the fields that `schema` names, at every depth, so a record's sealed keys stay behind. Dates become text. */
export function toView<Schema extends z.ZodType>(schema: Schema, source: Source<z.output<Schema>>): z.output<Schema> {
  return project(schema, source) as z.output<Schema>;
}
