import { z } from "zod";
import { type Field, type Fields, type Given, mapFields } from "./field-types.ts";
import { specDeclaration, specLimits } from "./fields.ts";
import { strictFields } from "./zod-issues.ts";

const text = z.string().max(specLimits.text);

function schemaOf(field: Field): z.ZodType {
  switch (field.type) {
    case "text":
    case "duration":
      return text;
    case "file":
      return z.string().max(specLimits.file);
    case "count":
      return z.int().min(field.min).max(field.max);
    case "switch":
      return z.boolean();
    case "choice":
      return z.enum(field.choices);
    case "list":
      return z.array(z.string().max(field.maxLength ?? specLimits.text)).max(field.max, field.tooMany);
    case "document":
      return z.record(z.string(), z.unknown());
    case "version":
      return z.union([text, z.number()], 'Write a version such as "1.34".');
    case "gates":
      return z.record(text, z.boolean().nullable());
  }
}

function objectOf(fields: Fields): z.ZodType {
  return strictFields(
    mapFields(fields, (declared) => {
      const schema = ("fields" in declared ? objectOf(declared.fields) : schemaOf(declared)).nullish();
      return declared.description ? schema.describe(declared.description) : schema;
    }),
  );
}

export type ClusterSpecInput = Given<typeof specDeclaration>;

/** A spec, or a patch to one, as people write it. This checks the shape; `parseClusterSpec` checks the values. */
export const clusterSpecInput = objectOf(specDeclaration) as z.ZodType<ClusterSpecInput, ClusterSpecInput>;
