import * as fc from "fast-check";
import { expect, it } from "vitest";
import { coveredByBoth, uncovered } from "../src/index.ts";

const span = fc.tuple(fc.nat(30), fc.nat(30)).map(([from, to]) => ({ from: new Date(from), to: new Date(to) }));
const spans = fc.array(span, { maxLength: 5 });
const moments = Array.from({ length: 31 }, (_, moment) => moment);
const covers = (list, moment) => list.some(({ from, to }) => from <= moment && moment < to);
const apart = (list) => list.every(({ from, to }, index) => from < to && !(list[index - 1]?.to >= from));

it("finds exactly the moments that no span covers, and those that two lists cover", async () => {
  const holds = (whole, left, right) => {
    const [gaps, both] = [uncovered(whole, left), coveredByBoth(left, right)];
    expect(moments.map((at) => [covers(gaps, at), covers(both, at)])).toEqual(
      moments.map((at) => [covers([whole], at) && !covers(left, at), covers(left, at) && covers(right, at)]),
    );
    expect([apart(gaps), apart(both)]).toEqual([true, true]);
  };
  await fc.assert(fc.property(span, spans, spans, holds), { seed: 3, numRuns: 300 });
});
