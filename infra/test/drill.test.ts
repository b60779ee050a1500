import { describe, expect, it } from "vitest";
import { eventFaults, usageFaults } from "../drill/ledgers.ts";
import { readOptions } from "../drill/options.ts";
import { planFaults, targets } from "../drill/plan.ts";

const metered = { clusterId: "c1", controlPlaneSeconds: 50, asleepSeconds: 10, storageByteSeconds: "7" };
const life = [
  ["cluster.created", 0],
  ["cluster.ready", 5],
  ["cluster.deletion_requested", 65],
  ["cluster.deleted", 66],
  ["usage.reported", 70],
].map(([type, second], index) => ({
  id: `e${index + 1}`,
  type,
  sequence: index + 1,
  timestamp: new Date(Number(second) * 1000).toISOString(),
  data: type === "usage.reported" ? { items: [metered] } : { clusterId: "c1" },
}));
const byId = (events) => new Map(events.map((event) => [event.id, event]));

describe("the drill", () => {
  it("plans the same faults for a seed, and both kills and freezes every target in two rounds", () => {
    expect(planFaults(7, 600_000)).toEqual(planFaults(7, 600_000));
    expect(planFaults(7, 600_000)).not.toEqual(planFaults(8, 600_000));
    for (let seed = 0; seed < 20; seed++) {
      const kinds = planFaults(seed, 72_000).map(({ target, freezeMs }) => `${target} ${freezeMs === null}`);
      expect(new Set(kinds).size).toBe(2 * targets.length);
    }
  });

  it("finds an event that is missing, undelivered, invented or repeated", () => {
    expect(eventFaults(life, byId(life), ["c1"])).toEqual([]);
    expect(eventFaults(life, byId(life.slice(1)), ["c1"])).toEqual([expect.stringContaining("was not delivered")]);
    expect(eventFaults(life.toSpliced(1, 1), byId(life), ["c1"])).toEqual([
      "Event 2 is missing.",
      "Event e2 was delivered, and is not stored.",
    ]);
    const twice = [...life, { ...life[3], id: "e6", sequence: 6 }];
    expect(eventFaults(twice, byId(twice), ["c1"])).toEqual(["Cluster c1 has 2 events cluster.deleted."]);
  });

  it("finds usage that is reported twice, not at all, or beyond the cluster's life", () => {
    expect(usageFaults([metered], life, ["c1"], [])).toEqual([]);
    expect(usageFaults([metered], [...life, life[4]], ["c1"], [])).toHaveLength(3);
    expect(usageFaults([metered], life.slice(0, 4), ["c1"], [])).toHaveLength(3);
    const shorter = life.with(2, { ...life[2], timestamp: new Date(55_000).toISOString() });
    expect(usageFaults([metered], shorter, ["c1"], [])).toEqual(["Cluster c1 is billed for 60 s, and lived for 50 s."]);
  });

  it("names the flag that it refuses", () => {
    expect(readOptions(["--seed", "3"])).toEqual({ seed: 3, durationMs: 600_000, clusters: 3 });
    for (const flag of ["--seed", "--duration", "--clusters", "--other"]) {
      expect(() => readOptions([flag, "x"])).toThrow(flag);
    }
  });
});
