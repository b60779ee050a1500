import * as fc from "fast-check";
import { expect, it } from "vitest";
import { addSeconds, formatDuration, parseDuration } from "../src/index.ts";

it("adds up the units of a duration", () => {
  expect(["0s", "90s", "1h30m", "7d", "1d1s"].map(parseDuration)).toEqual([0, 90, 5400, 604_800, 86_401]);
});

it.each(["", "90", "1.5h", "-1s", "30m1h", "1h 30m", "1w", "1s\n", "999999d"])("finds no duration in %j", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

it("writes whole seconds in the largest units", () => {
  expect([0, 59.6, 5400, 86_401].map(formatDuration)).toEqual(["0s", "1m", "1h30m", "1d1s"]);
});

it("reads back any duration it writes", async () => {
  await fc.assert(
    fc.property(fc.nat(), (seconds) => parseDuration(formatDuration(seconds)) === seconds),
    { seed: 4 },
  );
});

it("adds seconds to a time without changing the original", () => {
  const start = new Date(0);
  expect([addSeconds(start, 90).getTime(), start.getTime()]).toEqual([90_000, 0]);
});
