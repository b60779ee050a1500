import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";
import { playwrightFailures, vitestFailures } from "../checks/failures.ts";
import { scheduleOf } from "../checks/schedule.ts";
import { stages } from "../checks/stages.ts";
import { summarise } from "../checks/summary.ts";
import { tallyOf } from "../checks/tally.ts";
import { slowestFirst } from "../checks/times.ts";

describe("the tally of npm test", () => {
  it("counts a runner that failed outside any test as a failure", () => {
    expect(tallyOf(false, { passed: 5, failed: 0 })).toEqual({ passed: 5, failed: 1 });
    expect(tallyOf(false, { passed: 5, failed: 2 })).toEqual({ passed: 5, failed: 2 });
    expect(tallyOf(false)).toEqual({ passed: 0, failed: 1 });
    expect(tallyOf(true)).toEqual({ passed: 1, failed: 0 });
  });

  it("names each failed test, and a file that failed outside its tests", () => {
    const passed = { fullName: "adds", status: "passed", failureMessages: [] };
    const failed = { fullName: "divides", status: "failed", failureMessages: ["By zero\n at node_modules/x"] };
    const testResults = [
      { name: join(projectRoot, "a.test.ts"), status: "failed", message: "", assertionResults: [passed, failed] },
      { name: join(projectRoot, "b.test.ts"), status: "failed", message: "No store", assertionResults: [] },
      { name: join(projectRoot, "c.test.ts"), status: "passed", message: "", assertionResults: [passed] },
    ];
    expect(vitestFailures({ testResults })).toEqual(["a.test.ts: divides\n  By zero", "b.test.ts\n  No store"]);

    const tests = [{ results: [{ error: { message: "\u001b[31mNot visible" } }] }];
    const specs = [true, false].map((ok) => ({ file: "d.spec.ts", title: "signs in", ok, tests }));
    expect(playwrightFailures({ suites: [{ suites: [{ specs }] }] })).toEqual(["d.spec.ts: signs in\n  Not visible"]);
  });
});

describe("the summary of npm test", () => {
  it("lists the slowest file first, and ends with the count", () => {
    const parts = [
      ["a", 2],
      ["b", 3],
      ["a", 2.04],
      ["c", 0.2],
    ].map(([file, seconds]) => ({ file, seconds }));
    const results = [
      { name: "pure", passed: 4, failed: 0, seconds: 7 },
      { name: "e2e", passed: 1, failed: 1, seconds: 2 },
    ];
    const { text, succeeded } = summarise(results, slowestFirst(parts), 8);
    const lines = text.split("\n").map((line) => line.trim());
    expect(lines.slice(0, 3)).toEqual(["4.0 s  a", "3.0 s  b", "< 1 s  1 file"]);
    expect(lines).toContain("FAILED e2e, outside any test");
    expect([lines.at(-1), succeeded]).toEqual(["5 passed, 1 failed", false]);
  });

  it("passes when a filter matches one kind of test, and fails when it matches none", () => {
    const empty = { name: "long-nodes", passed: 0, failed: 0, seconds: 1 };
    expect(summarise([empty, { ...empty, name: "long-e2e", passed: 1 }], [], 2).succeeded).toBe(true);
    expect(summarise([empty], [], 1)).toEqual({ succeeded: false, text: expect.stringContaining("No test ran") });
  });
});

it("runs every stage once, in npm test or in the long tier", () => {
  const scheduled = [undefined, "long"].flatMap(scheduleOf).flatMap(({ shown, beside = [] }) => [...shown, ...beside]);
  expect(scheduled.sort()).toEqual(Object.keys(stages).sort());
});
