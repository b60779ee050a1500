import { z } from "zod";
import { type FieldIssue, fieldPath, maxIssues } from "../errors.ts";
import { closestWord, quoted } from "./wording.ts";

type Issue = z.core.$ZodIssue;

const knownFieldsLead = "The fields here are: ";
const zodsOwnWording = /^(Invalid|Too big|Too small|Unrecognized)/;
const typeNames: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

/** A strict object whose refusal lists its fields, from which `zodIssues` picks a suggestion. */
export function strictFields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  // Read from the schema that refused, since `extend` makes one with more fields and the same message.
  const fieldsOf = (schema: unknown): string => Object.keys((schema as z.ZodObject).shape).join(", ");
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? knownFieldsLead + fieldsOf(issue.inst) : undefined),
  });
}

/** Zod's first issues in plain words. A message that a schema gives itself is kept. */
export function zodIssues(error: z.ZodError, prefix = ""): FieldIssue[] {
  const root = prefix === "" ? [] : [prefix.replace(/\.$/, "")];
  const fieldOf = (path: PropertyKey[]): string => fieldPath([...root, ...path.map(printableSegment)]);
  // Wording is the dear part: each unknown key is compared with every known one.
  const first = <Item>(items: Item[]): Item[] => items.slice(0, maxIssues + 1);
  const worded = first(error.issues).flatMap((issue) =>
    issue.code === "unrecognized_keys"
      ? first(issue.keys).map((key) => ({
          field: fieldOf([...issue.path, key]),
          message: unknownField(key, issue.message),
        }))
      : [{ field: fieldOf(issue.path), message: plainMessage(issue) }],
  );
  return first(worded);
}

function printableSegment(segment: PropertyKey): PropertyKey {
  return typeof segment === "string" && !/^[!-~]{1,320}$/.test(segment) ? quoted(segment) : segment;
}

function unknownField(key: string, message: string): string {
  if (!message.startsWith(knownFieldsLead)) return "There is no such field. Remove it.";
  const suggestion = closestWord(key, message.slice(knownFieldsLead.length).split(", "));
  return `There is no such field. ${suggestion === undefined ? `${message}.` : `Did you mean "${suggestion}"?`}`;
}

function plainMessage(issue: Issue): string {
  if (!zodsOwnWording.test(issue.message)) return issue.message;
  switch (issue.code) {
    case "invalid_type": {
      const wanted = typeNames[issue.expected] ?? issue.expected;
      return issue.message.endsWith("undefined") ? `This is required. Give ${wanted}.` : `This must be ${wanted}.`;
    }
    case "too_big":
      return bound(issue.origin, issue.inclusive === false ? "less than" : "at most", issue.maximum);
    case "too_small":
      if (issue.minimum === 1 && ["string", "array"].includes(issue.origin)) return "This must not be empty.";
      return bound(issue.origin, issue.inclusive === false ? "more than" : "at least", issue.minimum);
    case "invalid_value":
      return `This must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.map(String).join(", ")}.`;
    case "invalid_format":
      return issue.format === "regex" ? `This must match ${issue.pattern}.` : `This is not a valid ${issue.format}.`;
    case "invalid_key":
      return issue.issues.map(plainMessage).join(" ");
    case "invalid_union":
      return (
        [...new Set(issue.errors.flat().map(plainMessage))].join(" Or: ") || "This fits none of the allowed forms."
      );
    default:
      return `${issue.message}.`;
  }
}

function bound(origin: string, relation: string, limit: number | bigint): string {
  if (origin === "string") return `This must have ${relation} ${limit} characters.`;
  return origin === "array" ? `This must have ${relation} ${limit} entries.` : `This must be ${relation} ${limit}.`;
}
