import * as fc from "fast-check";
import { expect, it, vi } from "vitest";
import { readInputText } from "../src/request-body.ts";

const sender = { auth: { limits: { takeTurn: vi.fn() } }, source: {}, actor: { id: "k1" } };
const read = (value) =>
  readInputText(new Request("http://127.0.0.1/", { method: "POST", body: JSON.stringify(value) }), sender);

it("takes the longest list of ids that a route does", async () => {
  await expect(read({ clusterIds: Array(10_000).fill("c0123456789abcdefghi") })).resolves.toContain("clusterIds");
});

it("counts values, and never the punctuation inside a text", async () => {
  const text = fc.string({ unit: fc.constantFrom(...',:[{"\\a'), minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(text, async (piece) => {
      const long = `${piece},`.repeat(26_000) + piece;
      expect(JSON.parse(await read({ [piece]: long }))).toEqual({ [piece]: long });
      await expect(read([piece, ...Array(26_000).fill(1)])).rejects.toThrow("more than 12000 values");
    }),
    { seed: 1, numRuns: 30 },
  );
});

it.each([
  [{ name: "shop" }, 0],
  [{ manifest: "a".repeat(2 ** 20) }, 0.5],
  [Array(3000).fill(1), 1],
])("weighs a body by its bytes or its values, whichever is more", async (value, weight) => {
  await read(value);
  expect(sender.auth.limits.takeTurn).toHaveBeenLastCalledWith(sender.source, "k1", expect.closeTo(weight));
});
