import * as fc from "fast-check";
import { expect, it, vi } from "vitest";
import { readInputText } from "../src/request-body.ts";
import { UploadTurn } from "../src/upload-turn.ts";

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

it("lets three large uploads in at once, each from another sender, until their streamed answers end", async () => {
  const entered = [];
  const finishers = ["a", "a", "b", "c", "d"].map((id, index) => {
    const turn = new UploadTurn(new Headers());
    const { readable, writable } = new TransformStream();
    const answer = turn.take({ kind: "user", id }).then(() => entered.push(index) && new Response(readable));
    const ended = turn.endAfter(answer);
    return () => Promise.all([writable.close(), ended]).then(() => new Promise(setImmediate));
  });
  await new Promise(setImmediate);
  expect(entered).toEqual([0, 2, 3]);
  await finishers[2]();
  expect(entered).toEqual([0, 2, 3, 4]);
  await finishers[0]();
  expect(entered).toEqual([0, 2, 3, 4, 1]);
  await Promise.all([1, 3, 4].map((index) => finishers[index]()));
});
