import { describe, expect, it } from "vitest";
import { blackoutFaults, eventFaults, usageFaults } from "../drill/ledgers.ts";
import { readOptions } from "../drill/options.ts";
import { planFaults, targets } from "../drill/plan.ts";

const metered = {
  clusterId: "c1",
  controlPlaneSeconds: 50,
  asleepSeconds: 6,
  outageSeconds: 4,
  storageByteSeconds: "7",
};
const life = [
  ["cluster.created", 0],
  ["cluster.ready", 5],
  ["cluster.deletion_requested", 65],
  ["backup.completed", 66],
  ["cluster.deleted", 66],
  ["usage.reported", 70],
].map(([type, second], index) => ({
  id: `e${index + 1}`,
  type,
  sequence: index + 1,
  timestamp: new Date(Number(second) * 1000).toISOString(),
  data: type === "usage.reported" ? { items: [metered] } : { clusterId: "c1", kind: "deletion" },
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
    const twice = [...life, { ...life[4], id: "e7", sequence: 7 }];
    expect(eventFaults(twice, byId(twice), ["c1"])).toEqual(["Cluster c1 has 2 events cluster.deleted."]);
  });

  it("finds usage that is reported twice, not at all, or beyond the cluster's life", () => {
    expect(usageFaults([metered], life, ["c1"], [])).toEqual([]);
    expect(usageFaults([metered], [...life, life[5]], ["c1"], [])).toHaveLength(4);
    expect(usageFaults([metered], life.slice(0, 5), ["c1"], [])).toHaveLength(4);
    const shorter = life.with(2, { ...life[2], timestamp: new Date(55_000).toISOString() });
    expect(usageFaults([metered], shorter, ["c1"], [])).toEqual([
      "Cluster c1 is billed for 56 s, was out for 4 s, and lived for 50 s.",
    ]);
  });

  it("finds a deletion without its backup", () => {
    const skipped = life.with(3, { ...life[3], type: "backup.skipped" });
    expect(eventFaults(skipped, byId(skipped), ["c1"])).toEqual([expect.stringContaining("has 0 final backups")]);
    const withMore = (...types) => [
      ...life,
      ...types.map((type, index) => ({ ...life[3], type, id: `e${7 + index}`, sequence: 7 + index })),
    ];
    const [twice, replaced] = [withMore("backup.completed"), withMore("backup.completed", "backup.deleted")];
    expect(eventFaults(twice, byId(twice), ["c1"])).toEqual([expect.stringContaining("has 2 final backups")]);
    expect(eventFaults(replaced, byId(replaced), ["c1"])).toEqual([]);
  });

  it("finds a blackout that is billed, or excused for too long", () => {
    const at = (second) => second && new Date(second * 1000).toISOString();
    const faults = (from, to) =>
      blackoutFaults([{ from: at(from), to: at(to) }], { killedAt: 100_000, startedAt: 140_000, servedAt: 150_000 });
    expect(faults(90, 160)).toEqual([]);
    for (const [from, to] of [
      [105, 150],
      [100, 135],
      [100, null],
    ])
      expect(faults(from, to)[0]).toContain("No outage");
    expect(faults(80, 150)).toEqual(["The outage is 20 s too long."]);
  });

  it("names the flag that it refuses", () => {
    expect(readOptions(["--seed", "3"])).toEqual({ seed: 3, durationMs: 600_000, clusters: 3 });
    for (const flag of ["--seed", "--duration", "--clusters", "--other"]) {
      expect(() => readOptions([flag, "x"])).toThrow(flag);
    }
  });
});
