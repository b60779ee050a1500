import { expect, it } from "vitest";
import { z } from "zod";
import { clusterLabels, strictFields, zodIssues } from "../src/index.ts";

it.each([
  [z.string(), undefined, "body", "This is required. Give text."],
  [z.array(z.boolean()), [true, 1], "body[1]", "This must be true or false."],
  [z.string().min(1), "", "body", "This must not be empty."],
  [z.string().max(2), "abc", "body", "This must have at most 2 characters."],
  [z.number().positive(), 0, "body", "This must be more than 0."],
  [z.email(), "a", "body", "This is not a valid email."],
  [z.string().min(2, "Say more."), "", "body", "Say more."],
  [clusterLabels, { "a b": "" }, 'body."a b"', expect.stringContaining("A label's key")],
  [strictFields({ name: z.null().optional() }), { nane: 1 }, "body.nane", expect.stringContaining('mean "name"?')],
  [strictFields({ name: z.null().optional() }), { "\0": 1 }, 'body."\\u0000"', expect.stringContaining("are: name.")],
  [z.strictObject({}), { a: 1 }, "body.a", "There is no such field. Remove it."],
])("words a schema's refusal plainly, with its field (%#)", (schema, value, field, message) => {
  expect(zodIssues(schema.safeParse(value).error, "body")).toEqual([{ field, message }]);
});
