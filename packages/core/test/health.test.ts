import { expect, it } from "vitest";
import { healthOfSet } from "../src/apply/health.ts";

it("calls a held set healthy only in a cluster that has its objects", () => {
  const set = { name: "bundle/cni", stamp: "a" };
  const sets = [{ ...set, health: { state: "healthy", message: "" } }];
  const outlook = { serving: true, occasion: "1", report: { occasion: "1", problem: null, sets } };
  expect(healthOfSet("held", { ...set, applied: 3, total: 3 }, outlook).state).toBe("healthy");
  expect(healthOfSet("held", { ...set, applied: 0, total: 0 }, outlook).state).toBe("unknown");
  expect(healthOfSet("applied", { ...set, applied: 0, total: 0 }, outlook).state).toBe("healthy");
});
