import { expect, it } from "vitest";
import { ReadinessLog } from "../src/readiness-log.ts";

function spansAfter(probes) {
  const log = new ReadinessLog([]);
  for (const [process, passed, second] of probes) log.note(process, passed, second * 1000);
  return log.spans.map(({ process, from, to }) => `${process} ${from / 1000}-${to / 1000}`);
}

it("ends a span at the last pass before a failure, and before a silence", () => {
  const results = [false, true, true, false, true, true];
  const probes = [...results.map((passed, index) => ["a", passed, 2 * index]), ["b", true, 9], ["a", true, 30]];
  expect(spansAfter(probes)).toEqual(["a 2-4", "a 8-10", "b 9-9", "a 30-30"]);
});

it("forgets what ended first, and not a span that began first and goes on", () => {
  const probes = Array.from({ length: 100 }, (_, second) => [
    ["steady", true, second],
    [`brief-${second}`, true, second],
  ]);
  const spans = spansAfter(probes.flat());
  expect([spans.length, ...spans.slice(0, 2)]).toEqual([64, "steady 0-99", "brief-37 37-37"]);
});
