import * as fc from "fast-check";
import { expect, it } from "vitest";
import { samplesOf } from "../src/metrics.ts";

it("reads one metric's series, and none of a metric with a longer name", () => {
  const text = '# HELP calls Calls.\ncalls{name="a",code=""} 2\ncalls_total{name="b"} 3\ncalls 1.5e+09\n';
  expect(samplesOf(text, "calls")).toEqual([
    { labels: { name: "a", code: "" }, value: 2 },
    { labels: {}, value: 1.5e9 },
  ]);
});

it("lets no label's value pass for another label", async () => {
  const hostile = fc
    .array(fc.constantFrom('"', "\\", "}", " 1", ',name="x"', "\n", "a"))
    .map((parts) => parts.join(""));
  const property = fc.property(hostile, (value) => {
    const samples = samplesOf(`calls{name="real",path=${JSON.stringify(value)}} 7\n`, "calls");
    expect(samples).toMatchObject([{ labels: { name: "real" }, value: 7 }]);
  });
  await fc.assert(property, { seed: 6 });
});
