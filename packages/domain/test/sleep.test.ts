import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { costInMicros, lastScheduledChange, nextScheduledChange, noCharge, parseClusterSpec } from "../src/index.ts";

const specOf = (sleep: object, timeZone = "UTC") => parseClusterSpec({ sleep, timeZone }).spec;
const office = specOf({ sleepAt: "0 20 * * *", wakeAt: "0 7 * * mon-fri" }, "Europe/Berlin");
const change = (at: string, asleep: boolean) => ({ at: new Date(at), asleep });

describe("spec.sleep", () => {
  it("has one spelling", () => {
    expect(specOf({ sleepAt: " 0\t20  * * mon-fri ", idleAfter: "90m" }).sleep).toEqual({
      sleepAt: "0 20 * * MON-FRI",
      wakeAt: null,
      idleAfter: "1h30m",
      wakeOnConnect: false,
    });
  });

  it.each([
    [{ sleepAt: "20:00" }, /sleepAt: .* not a schedule/],
    [{ sleepAt: "2040-01-01T00:00:00" }, /sleepAt: .* not a schedule/],
    [{ sleepAt: "* * * * * *" }, /sleepAt: .* not a schedule/],
    [{ wakeAt: "61 * * * *" }, /wakeAt: .*minute: 61/],
    [{ wakeAt: "0 0 30 2 *" }, /wakeAt: .* never comes/],
    [{ sleepAt: "0 7 * * mon", wakeAt: "0 7 * * MON" }, /wakeAt: .* never sleep/],
    [{ sleepAt: "0 7 * * 1", wakeAt: "0 7 * * MON" }, /wakeAt: .* never sleep/],
    [{ sleepAt: "0 7 * * MON-FRI", wakeAt: "0 * * * *" }, /wakeAt: .* never sleep/],
    [{ sleepAt: "*/30 7 29 2 *", wakeAt: "0,30 6-8 L * *" }, /wakeAt: .* never sleep/],
    [{ idleAfter: "1s" }, /idleAfter: .* from 5s to 30d/],
    [{ idleAfter: "soon" }, /idleAfter: .* not a duration/],
  ])("refuses %j", (sleep, message) => {
    expect(() => specOf(sleep)).toThrow(message);
  });

  it.each([
    ["0 7 * * *", "0 7 * * MON-FRI"],
    ["* * * * *", "* 0-22 * * *"],
    ["0,1 7 * * *", "0 7 * * *"],
    ["0 7 28 2 *", "0 7 L * *"],
    ["0 7 29 2 *", "0 7 * * MON-SAT"],
  ])("takes sleepAt %j, which has a time that wakeAt %j lacks", (sleepAt, wakeAt) => {
    expect(specOf({ sleepAt, wakeAt }).sleep).toMatchObject({ sleepAt, wakeAt });
  });

  it("either refuses a schedule by its field, or stores one that reads back the same and has a next time", async () => {
    const field = fc.constantFrom(
      "*",
      "*",
      "*",
      "1",
      "5",
      "*/2",
      "1-3",
      "2,4",
      "31",
      "mon",
      "L",
      "1#2",
      "-",
      "/",
      "*/0",
    );
    await fc.assert(
      fc.property(fc.array(field, { minLength: 5, maxLength: 5 }), (fields) => {
        let spec: ReturnType<typeof specOf>;
        try {
          spec = specOf({ sleepAt: fields.join("  ") });
        } catch (error) {
          return void expect(error.issues).toMatchObject([{ field: "spec.sleep.sleepAt" }]);
        }
        expect(parseClusterSpec(spec).spec).toEqual(spec);
        const next = nextScheduledChange(spec, new Date("2030-01-01"));
        expect(lastScheduledChange(spec, next.at)).toEqual(next);
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe("a sleep schedule", () => {
  it("goes by the cluster's clock, across a change to summer time", () => {
    expect(nextScheduledChange(office, new Date("2027-03-26T12:00Z"))).toEqual(change("2027-03-26T19:00Z", true));
    expect(nextScheduledChange(office, new Date("2027-03-28T20:00Z"))).toEqual(change("2027-03-29T05:00Z", false));
  });

  it("counts a time as past from its very instant", () => {
    const at = new Date("2027-03-26T19:00Z");
    expect(lastScheduledChange(office, at)).toEqual({ at, asleep: true });
    expect(nextScheduledChange(office, at)).toEqual(change("2027-03-27T19:00Z", true));
  });

  it("wakes where both name the same minute", () => {
    const spec = specOf({ sleepAt: "0 * * * *", wakeAt: "0 7 * * *" });
    expect(lastScheduledChange(spec, new Date("2027-01-01T07:30Z"))).toEqual(change("2027-01-01T07:00Z", false));
  });
});

it("prices time asleep apart from replica time", () => {
  const prices = { ...noCharge, replicaHourMicros: 50_000, asleepHourMicros: 1000 };
  expect(costInMicros({ controlPlaneSeconds: 3600, asleepSeconds: 7200, storageByteSeconds: 0n }, prices)).toBe(52_000);
});
