import { StaleEpochError, systemClock } from "@airfield/domain";
import { describe, expect, it } from "vitest";
import { stepStatuses } from "../src/cluster/conditions/steps.ts";
import { backoffMs } from "../src/engine/backoff.ts";
import { retryAfter } from "../src/engine/schedule.ts";
import { blocked, done, graph, made, runSteps, waiting } from "../src/engine/step.ts";

const ctx = { log: { error() {} }, services: { clock: systemClock } };
const step = (name, run, ...needs) => ({
  name,
  title: name,
  needs: { ...needs },
  run: async (_, inputs) => run(inputs),
});
const states = (outcomes) => outcomes.map(({ result }) => result.state);

describe("running steps", () => {
  it("holds up only what depends on a broken step", async () => {
    const broken = step("broken", () => Promise.reject(new Error("no route")));
    const outcomes = await runSteps([broken, step("dependent", () => done, broken), step("other", () => done)], ctx);
    expect(states(outcomes)).toEqual(["blocked", "pending", "done"]);
    expect(outcomes[0].result.message).toContain("no route");
  });

  it("refuses a list that names a step before what it needs, or twice", () => {
    const first = step("first", () => done);
    expect(() =>
      graph(
        step("second", () => done, first),
        first,
      ),
    ).toThrow("second is listed before first");
    expect(() => graph(first, { ...first })).toThrow("first is listed twice");
  });

  it("hands a step what its needs made, also one that is held up but has made enough", async () => {
    const finished = step("finished", () => made(2));
    const heldUp = step("heldUp", () => ({ ...waiting("later", 1), made: 3 }));
    const product = step("product", (inputs) => made(inputs[0] * inputs[1]), finished, heldUp);
    expect((await runSteps([finished, heldUp, product], ctx))[2].result.made).toBe(6);
  });

  it("ends on a stale epoch, but only once every running step has", async () => {
    let finished = false;
    const slow = step("slow", async () => {
      await new Promise((resolve) => setTimeout(resolve, 20));
      finished = true;
      return done;
    });
    await expect(runSteps([step("stale", () => Promise.reject(new StaleEpochError())), slow], ctx)).rejects.toThrow(
      StaleEpochError,
    );
    expect(finished).toBe(true);
  });

  it("times a step from its first wait to its end, and leaves the times alone afterwards", () => {
    const at = (second, result) => [
      { name: "a", title: "A", result, startedAt: new Date(second * 1000), finishedAt: new Date(second * 1000) },
    ];
    const after = (steps, outcomes) => stepStatuses({ status: { steps }, firstReadyAt: null }, outcomes);
    const finished = after(after([], at(1, waiting("soon", 1))), at(4, done));
    expect(Date.parse(finished[0].finishedAt) - Date.parse(finished[0].startedAt)).toBe(3000);
    expect(after(finished, at(9, done))).toEqual(finished);
  });
});

describe("retrying", () => {
  it("doubles the backoff up to a minute, with jitter of up to half", () => {
    expect([1, 2, 3, 8, 5000].map((failures) => backoffMs(failures, () => 1))).toEqual([
      500, 1000, 2000, 60_000, 60_000,
    ]);
    expect(backoffMs(20, () => 0)).toBe(30_000);
  });

  it("counts only blocked reconciles as attempts, and takes the shortest wait", () => {
    const now = new Date(0);
    expect(retryAfter([{ result: done }], 3, now)).toEqual({ at: null, attempts: 0 });
    expect(retryAfter([{ result: waiting("", 70) }, { result: blocked("X", "", "") }], 3, now)).toEqual({
      at: new Date(70),
      attempts: 4,
    });
  });
});
