import { operations } from "@airfield/domain";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { pairs, runPair } from "./pairs.ts";
import { scripts } from "./scripts.ts";

it("has a row in the table for each operation that users can start, and a script for each row", () => {
  expect(operations.toSorted()).toEqual(Object.keys(scripts).toSorted());
});

const sample = await fc.sample(fc.shuffledSubarray(pairs, { minLength: 8, maxLength: 8 }), { seed: 2027, numRuns: 1 });

it.each(sample[0].map((pair, index) => [...pair, 1 + (index % 4)]))(
  "%s converges or refuses clearly, with %s arriving at its stage %i",
  async (first, second, stage) => void (await runPair(first, second, stage)),
);
