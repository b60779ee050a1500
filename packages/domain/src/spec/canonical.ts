import { z } from "zod";
import { type Canonical, type Field, type Fields, mapFields } from "./field-types.ts";
import { specDeclaration } from "./fields.ts";
import { isRecord } from "./json.ts";

export type ClusterSpec = Canonical<typeof specDeclaration>;
export type AddonsSpec = ClusterSpec["addons"];

function schemaOf(field: Field): z.ZodType {
  switch (field.type) {
    case "count":
      return z.number().int();
    case "switch":
      return z.boolean();
    case "choice":
      return z.enum(field.choices);
    case "list":
      return z.array(z.string());
    case "document":
      return z.record(z.string(), z.unknown());
    case "gates":
      return z.record(z.string(), z.boolean());
    default:
      return z.string();
  }
}

function objectOf(fields: Fields): z.ZodType {
  return z.object(
    mapFields(fields, (declared) => {
      const value = "fields" in declared ? objectOf(declared.fields) : schemaOf(declared);
      const nullable = "clearedAs" in declared || ("default" in declared && declared.default === null);
      const schema = nullable ? value.nullable() : value;
      return declared.description ? schema.describe(declared.description) : schema;
    }),
  );
}

/** A spec as it is stored and returned: every field present, every value in its one spelling. */
export const clusterSpec = objectOf(specDeclaration) as z.ZodType<ClusterSpec, ClusterSpec>;

function defaultOf(field: Field): unknown {
  if (field.type === "list") return [];
  if (field.type === "gates") return {};
  return "default" in field ? field.default : undefined;
}

function filled(fields: Fields, values: unknown): Record<string, unknown> {
  return mapFields(fields, (declared, name) => {
    const value = isRecord(values) ? values[name] : undefined;
    if (!("fields" in declared)) return value ?? defaultOf(declared);
    return declared.clearedAs && !value ? null : filled(declared.fields, value);
  });
}

/**
 * The declared fields of a spec whose values were checked when it was written, with the default for each that it lacks.
 * It applies no rule, so that a stored spec opens whatever the rules have become.
 */
export function completeSpec(checked: unknown): ClusterSpec {
  return filled(specDeclaration, checked) as ClusterSpec;
}
