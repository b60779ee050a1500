import { expect, it } from "vitest";
import { newId } from "../src/index.ts";

const ids = Array.from({ length: 2000 }, () => newId("c"));

it("makes distinct ids of one length that are DNS labels and start with their kind", () => {
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids.filter((id) => !/^c[0-9a-z]{19}$/.test(id))).toEqual([]);
});

it("uses all 32 symbols in every random place", () => {
  for (let place = 1; place < 20; place += 1) expect(new Set(ids.map((id) => id[place])).size).toBe(32);
});
