import { expect, it } from "vitest";
import { pageCacheBytes } from "../src/runtime/machine-room.ts";

it("counts a cgroup's page cache in both versions, with its children's", () => {
  expect(pageCacheBytes("anon 900\nfile 70\nshmem 40\ninactive_file 10\nactive_file 20\n")).toBe(30);
  expect(pageCacheBytes("inactive_file 1\nactive_file 2\ntotal_inactive_file 100\ntotal_active_file 200\n")).toBe(300);
  expect(pageCacheBytes("")).toBe(0);
});
