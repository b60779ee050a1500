import * as fc from "fast-check";
import { expect, it } from "vitest";
import { hasWatchProgress, uncheckedHealth, watchProgressSince } from "../../src/index.ts";

const unchecked = uncheckedHealth(new Date(0));
const seen = (before, version, at) => ({
  ...before,
  version,
  watchProgressSince: watchProgressSince(before, version, new Date(at).toISOString()),
});

it.each([
  ...["3.3.27", "3.4.16", "3.4.30", "3.4.42", "3.5.12", "3.5.28", "3.5.31", "3.6.11", "?", null].map((v) => [v, false]),
  ...["3.4.31", "3.4.41", "3.5.13", "3.5.27", "3.5.32", "3.6.12", "3.7.0"].map((version) => [version, true]),
])("knows whether a tenant of etcd %s gets progress reports: %s", (version, expected) => {
  expect(hasWatchProgress({ ...unchecked, version }, new Date(0))).toBe(expected);
});

it("gives them to clusters that come after an upgrade of etcd, and leaves the others as they run", () => {
  const upgraded = seen(seen(unchecked, "3.5.12", 10), "3.5.33", 30);
  expect([20, 40].map((at) => hasWatchProgress(upgraded, new Date(at)))).toEqual([false, true]);
  expect(hasWatchProgress(seen(upgraded, "3.6.14", 50), new Date(40))).toBe(true);
});

it("changes its answer for a cluster at most once, however the store's version comes and goes", async () => {
  const versions = fc.array(fc.constantFrom(null, "3.4.16", "3.5.33", "3.6.14"));
  await fc.assert(
    fc.property(versions, versions, (earlier, later) => {
      let health = earlier.reduce(seen, unchecked);
      const provisionedAt = new Date(earlier.length);
      const answers = [hasWatchProgress(health, provisionedAt)];
      for (const [index, version] of later.entries()) {
        health = seen(health, version, earlier.length + 1 + index);
        answers.push(hasWatchProgress(health, provisionedAt));
      }
      expect(answers.map(Number).join("")).toMatch(/^1*0*$/);
    }),
    { seed: 1 },
  );
});
