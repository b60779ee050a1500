import { execFileSync } from "node:child_process";
import { shellLine } from "@airfield/domain";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { durationWords, elapsedTime, relativeTime } from "../src/components/time-words.ts";
import { latestRun } from "../src/features/clusters/step-timeline.ts";

it("quotes a command so that a shell passes every word on unchanged", async () => {
  const word = fc.string({ unit: fc.constantFrom(..."az=-/ '\"\\$*?~#!\n{},é") });
  const words = await fc.sample(word, { seed: 1, numRuns: 500 });
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${shellLine(words)}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});

it.each([
  [-400, "just now"],
  [-59_000, "59 seconds ago"],
  [-59_800, "1 minute ago"],
  [36 * 3_600_000, "in 36 hours"],
  [90 * 86_400_000, "in 90 days"],
  [3650 * 86_400_000, "in 10 years"],
])("words an offset of %d ms as %j", (offset, text) => {
  expect(relativeTime(offset)).toBe(text);
});

it.each([
  [12, "12 ms"],
  [2840, "2.8 s"],
  [59_990, "1 min 0 s"],
  [3_720_000, "1 h 2 min"],
])("words a duration of %d ms as %j", (ms, text) => {
  expect(elapsedTime(ms)).toBe(text);
});

it("draws only the steps of the latest run, with a running one reaching to now", () => {
  const at = (ms: number | null) => (ms === null ? null : new Date(ms).toISOString());
  const step = (name: string, start: number | null, end: number | null) =>
    ({ name, title: name, state: "done", message: "", startedAt: at(start), finishedAt: at(end) }) as const;
  const steps = [step("old", 0, 900), step("b", 60_100, null), step("a", 60_000, 60_100), step("next", null, null)];
  expect(latestRun(steps, 61_000)).toEqual({
    start: 60_000,
    end: 61_000,
    spans: [
      { name: "a", start: 60_000, end: 60_100 },
      { name: "b", start: 60_100, end: 61_000 },
    ],
  });
});

it("spells a duration out without rounding it", () => {
  expect([604_800, 86_400, 5400, 61].map(durationWords)).toEqual(["7 days", "1 day", "90 minutes", "61 seconds"]);
});
