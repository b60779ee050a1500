import { StaleEpochError } from "@airfield/domain";
import { describe, expect, it } from "vitest";
import { backoffMs } from "../src/engine/backoff.ts";
import { retryAfter } from "../src/engine/schedule.ts";
import { blocked, done, runSteps, stepStatuses, waiting } from "../src/engine/step.ts";

const pass = { log: { error() {} } };
const step = (name, run, ...needs) => ({ name, title: name, needs, run: async () => run() });
const states = (outcomes) => outcomes.map(({ result }) => result.state);

describe("running steps", () => {
  it("holds up only what depends on a broken step", async () => {
    const broken = step("broken", () => Promise.reject(new Error("no route")));
    const outcomes = await runSteps([broken, step("dependent", () => done, broken), step("other", () => done)], pass);
    expect(states(outcomes)).toEqual(["blocked", "pending", "done"]);
    expect(outcomes[0].result.message).toContain("no route");
  });

  it("refuses a list that names a step before what it needs", async () => {
    const first = step("first", () => done);
    await expect(runSteps([step("second", () => done, first), first], pass)).rejects.toThrow(
      "second is listed before first",
    );
  });

  it("ends on a stale epoch, but only once every running step has", async () => {
    let finished = false;
    const slow = step("slow", async () => {
      await new Promise((resolve) => setTimeout(resolve, 20));
      finished = true;
      return done;
    });
    await expect(runSteps([step("stale", () => Promise.reject(new StaleEpochError())), slow], pass)).rejects.toThrow(
      StaleEpochError,
    );
    expect(finished).toBe(true);
  });

  it("times a step from its first wait to its end, and leaves the times alone afterwards", () => {
    const at = (second, result) => [
      { name: "a", title: "A", result, startedAt: new Date(second * 1000), finishedAt: new Date(second * 1000) },
    ];
    const finished = stepStatuses(stepStatuses([], at(1, waiting("soon", 1))), at(4, done));
    expect(Date.parse(finished[0].finishedAt) - Date.parse(finished[0].startedAt)).toBe(3000);
    expect(stepStatuses(finished, at(9, done))).toEqual(finished);
  });
});

describe("retrying", () => {
  it("doubles the backoff up to a minute, with jitter of up to half", () => {
    expect([1, 2, 3, 8, 5000].map((failures) => backoffMs(failures, () => 1))).toEqual([
      500, 1000, 2000, 60_000, 60_000,
    ]);
    expect(backoffMs(20, () => 0)).toBe(30_000);
  });

  it("counts only blocked passes as attempts, and takes the shortest wait", () => {
    const now = new Date(0);
    expect(retryAfter([{ result: done }], 3, now)).toEqual({ at: null, attempts: 0 });
    expect(retryAfter([{ result: waiting("", 70) }, { result: blocked("X", "", "") }], 3, now)).toEqual({
      at: new Date(70),
      attempts: 4,
    });
  });
});
