import * as fc from "fast-check";
import { expect, it } from "vitest";
import { toCsv } from "../src/csv.ts";

function readCsv(text) {
  const rows = [[]];
  for (const [, quoted, end] of text.matchAll(/"((?:[^"]|"")*)"(,|\r\n)/gy)) {
    rows.at(-1).push(quoted.replaceAll('""', '"'));
    if (end !== ",") rows.push([]);
  }
  return rows.slice(0, -1);
}

it("keeps numbers as numbers, also negative ones, and null as an empty cell", () => {
  expect(toCsv([[-5, 10n ** 20n, true, null, ""]])).toBe('-5,100000000000000000000,true,,""\r\n');
});

it.each(["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1", "＝1"])("marks %j as text", (text) => {
  expect(readCsv(toCsv([[text]]))).toEqual([[`'${text}`]]);
});

it("reads back as the same cells, none of which starts a formula", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a1 ,;"\r\n\t=+-@é') });
  await fc.assert(
    fc.property(fc.array(fc.array(text, { minLength: 1 })), (rows) => {
      const read = readCsv(toCsv(rows));
      expect(read.map((row) => row.map((cell) => cell.replace(/^'/, "")))).toEqual(rows);
      expect(read.flat().filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
    }),
    { seed: 1 },
  );
});
