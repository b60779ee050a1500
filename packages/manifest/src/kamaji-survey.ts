import { closestWord, type FieldIssue, isRecord, quoted } from "@airfield/domain";
import { addonFields } from "./kamaji-addons.ts";
import { addressFields, addressTypesField, ignoredFields, mappedFields } from "./kamaji-fields.ts";
import { maxWarnings } from "./limits.ts";

export interface Survey {
  /** The known fields that the document sets. */
  values: Map<string, unknown>;
  issues: FieldIssue[];
  /** Name every ignored and unknown field. */
  warnings: string[];
}

const knownFields = [
  "apiVersion",
  "kind",
  ...Object.keys(mappedFields),
  ...addressFields,
  addressTypesField,
  ...addonFields,
  ...ignoredFields.flatMap(({ fields }) => fields),
];

/** Sorts every field of a TenantControlPlane into known, ignored and unknown. */
export function surveyFields(document: Record<string, unknown>): Survey {
  const values = new Map<string, unknown>();
  const issues: FieldIssue[] = [];
  const unknown: string[] = [];

  function visit(record: Record<string, unknown>, parent: string): void {
    const names = knownFields
      .filter((field) => field.startsWith(parent))
      .map((field) => field.slice(parent.length).replace(/\..*/, ""));
    for (const key of Object.keys(record).sort()) {
      const [field, value] = [parent + key, record[key]];
      if (!names.includes(key)) {
        if (unknown.length < maxWarnings) unknown.push(unknownField(parent, key, names));
        else issues[0] = { field: "", message: `Over ${maxWarnings} fields are unknown. Check the indentation.` };
      } else if (value === null) continue;
      else if (knownFields.includes(field)) values.set(field, value);
      else if (isRecord(value)) visit(value, `${field}.`);
      else issues.push({ field, message: "This must be an object." });
    }
  }
  visit(document, "");

  const ignored = ignoredFields.flatMap(({ reason, fields }) => {
    const present = fields.filter((field) => values.has(field));
    return present.length === 0 ? [] : [`${present.join(", ")}: Ignored. ${reason}`];
  });
  return { values, issues, warnings: [...unknown, ...ignored] };
}

function unknownField(parent: string, key: string, names: string[]): string {
  const suggestion = closestWord(key, names);
  const hint = suggestion === undefined ? "" : ` Did you mean "${suggestion}"?`;
  return `${parent}${/^[\w-]{1,80}$/.test(key) ? key : quoted(key)}: Ignored. Kamaji has no such field.${hint}`;
}
