import { expect, it } from "vitest";
import { clusterLabels, clusterName } from "../src/index.ts";

it("accepts as a cluster's name a DNS label and nothing else", () => {
  const good = ["a", "007", "shop-2", "a".repeat(63)];
  const bad = ["", "Shop", "-a", "a-", "a.b", "a_b", "a\n", "a".repeat(64)];
  expect([...good, ...bad].filter((name) => clusterName.safeParse(name).success)).toEqual(good);
});

it("accepts labels as Kubernetes does, up to 256", () => {
  const many = (length) => Object.fromEntries(Array.from({ length }, (_, index) => [`k${index}`, ""]));
  const good = [{ "example.test/Team_a": "Web.1" }, many(256)];
  const bad = [{ "": "a" }, { "a/b/c": "a" }, { "A.test/b": "a" }, { a: "b c" }, { a: "b".repeat(64) }, many(257)];
  expect([...good, ...bad].filter((labels) => clusterLabels.safeParse(labels).success)).toEqual(good);
});
