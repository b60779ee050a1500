import { setImmediate as nextTurn } from "node:timers/promises";
import { previewLimits } from "@airfield/domain";
import { expect, it, vi } from "vitest";
import { previewsOf } from "../src/apply/previews.ts";

it("asks no more clusters than its limit, those that would lose the bundle first", async () => {
  const reach = Array.from({ length: 150 }, (_, index) => ({
    id: `${index}`,
    name: `c${index}`,
    version: "1.33",
    attached: index < 149,
  }));
  const ask = vi.fn(async () => ({ unknown: null, unchanged: 1, objects: [], omitted: [] }));
  const previews = await previewsOf({ clock: { now: () => new Date(0) }, jobs: { ask } }, {}, reach);
  expect(previews.map(({ cluster }) => cluster)).toEqual(reach.map(({ name }) => name));
  expect(previews.filter(({ unknown }) => unknown?.includes("at most 100 clusters"))).toHaveLength(50);
  expect(previews.at(-1).unknown).toBeNull();
  expect(ask.mock.calls.reduce((sum, [, { listed }]) => sum + listed, 0)).toBe(previewLimits.objects);
});

it("asks no further cluster once its time is up", async () => {
  let now = 0;
  async function ask() {
    now += 20_000;
    return { unknown: null, unchanged: 1, objects: [], omitted: [] };
  }
  const reach = ["a", "b", "c", "d"].map((id) => ({ id, name: id, version: "1.33", attached: true }));
  const previews = await previewsOf({ clock: { now: () => new Date(now) }, jobs: { ask } }, {}, reach);
  expect(previews.map(({ unknown }) => unknown)).toEqual([null, null, null, expect.stringContaining("ran out")]);
});

it("lets an organisation's previews wait for each other, and not another's", async () => {
  const answer = Promise.withResolvers();
  const ask = vi.fn(() => answer.promise);
  const call = { clock: { now: () => new Date(0) }, jobs: { ask } };
  const preview = (id: string) => previewsOf(call, {}, [{ id, name: id, version: "1.33", attached: true }], id);
  const previews = Promise.all([..."aaaaaaaaab"].map(preview));
  await nextTurn();
  expect(ask.mock.calls.map(([, { clusterId }]) => clusterId).join("")).toBe("aaaab");
  answer.resolve({ unknown: null, unchanged: 1, objects: [], omitted: [] });
  expect((await previews).flat()).toMatchObject(Array(10).fill({ unknown: null }));
});
