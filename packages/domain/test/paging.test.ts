import * as fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import { mapPage, pageInput, pageOf, toPage } from "../src/index.ts";

it("gives every row once, and no empty last page, when cursors are followed", async () => {
  await fc.assert(
    fc.property(fc.nat(30), fc.integer({ min: 1, max: 10 }), (length, limit) => {
      const rows = Array.from({ length }, (_, index) => index);
      const pages = [];
      for (let cursor = "-1"; cursor !== null; cursor = pages.at(-1).nextCursor) {
        pages.push(toPage(rows.filter((row) => row > Number(cursor)).slice(0, limit + 1), limit, String));
      }
      expect(pages.flatMap((page) => page.items)).toEqual(rows);
      expect(pages).toHaveLength(Math.max(1, Math.ceil(length / limit)));
    }),
    { seed: 4 },
  );
});

it("keeps the cursor when it converts a page", () => {
  const page = mapPage({ items: [1], nextCursor: "a" }, String);
  expect(pageOf(z.string()).parse(page)).toEqual({ items: ["1"], nextCursor: "a" });
});

it("takes 1 to 500 rows a page, and 100 by default", () => {
  expect(pageInput.parse({}).limit).toBe(100);
  expect([0, 1, 1.5, 500, 501].filter((limit) => pageInput.safeParse({ limit }).success)).toEqual([1, 500]);
});
