import { expect, it, vi } from "vitest";
import { Pace } from "../src/pace.ts";

const waits = vi.hoisted(() => []);
vi.mock("node:timers/promises", () => ({ setTimeout: async (ms) => waits.push(ms) }));

it("spaces out one caller's heavy requests, and holds up no light one and nobody else", async () => {
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  const [pace, headers] = [new Pace(), new Headers()];
  for (const weight of [1, 0.5, 0.05, 40]) await pace.takeTurn("a", weight, headers);
  await pace.takeTurn("b", 1, headers);
  await expect(pace.takeTurn("a", 1, headers)).rejects.toThrow("Too many large requests");
  expect(headers.get("retry-after")).toBe("13");
  now.mockReturnValue(13_000);
  await pace.takeTurn("a", 1, headers);
  expect(waits).toEqual([300, 450]);
});
