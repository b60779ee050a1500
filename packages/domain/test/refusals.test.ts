import { expect, it } from "vitest";
import { z } from "zod";
import { clusterLabels, maxIssues, notFound, parseClusterSpec, refuseFields, zodIssues } from "../src/index.ts";
import { refusalOf } from "./specs.ts";

const many = (count, value) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`_${index}`, value]));
const sizeOf = ({ message, issues }) => JSON.stringify({ message, issues }).length;

it.each([
  ["unknown fields", many(19_000, 1)],
  ["feature gates", { featureGates: many(19_000, true) }],
  ["entries of the wrong type", { endpoint: { extraSans: Array(19_000).fill(1) } }],
  ["faults under one long key", { auditPolicy: { ["k".repeat(5000)]: Array(19_000).fill("\0") } }],
  ["unknown fields of an audit policy", { auditPolicy: many(4000, 1) }],
])("refuses a spec with thousands of %s in a few lines", (_, spec) => {
  expect(sizeOf(refusalOf(() => parseClusterSpec(spec)))).toBeLessThan(20_000);
});

it("names the first fields, says once that there are more, and stays the same when it is passed on", () => {
  const refusal = refuseFields(zodIssues(clusterLabels.safeParse(many(100, "")).error, "labels"));
  expect(refusal.issues.map(({ field }) => field)).toEqual([
    ...Object.keys(many(maxIssues, "")).map((key) => `labels.${key}`),
    "",
  ]);
  expect(refusal.message).toMatch(/^labels\._0: .*\nMore errors follow\.$/s);
  expect(refuseFields(refusal.issues).message).toBe(refusal.message);
});

it("words no issue that it does not show", () => {
  const { error } = z.strictObject({}).safeParse(many(1000, 1));
  const [issue] = error.issues;
  let worded = 0;
  Object.defineProperty(issue, "message", { get: () => String(++worded) });
  zodIssues(error);
  expect(worded).toBe(maxIssues + 1);
});

it("keeps the start and the end of a message that quotes a long input", () => {
  const { message } = notFound("cluster", "😀".repeat(500_000));
  expect(message.length).toBeLessThanOrEqual(8000);
  expect(message).toMatch(/^There is no cluster "😀.*….*😀"\.$/u);
  expect(message.isWellFormed()).toBe(true);
});
