import * as fc from "fast-check";
import { expect, it } from "vitest";
import { findOutages } from "../src/index.ts";

const at = (second) => (second === null ? null : new Date(second * 1000));
const spans = (pairs) => pairs?.map(([from, to]) => ({ from: at(from), to: at(to) }));

function found({ owed = [[0, null]], served, wasOut = false, until = 200, probe }) {
  const evidence = { since: at(100), at: at(until), owed: spans(owed), served: spans(served), wasOut, probe };
  return findOutages(evidence).map(
    ({ from, to, reason }) => `${from / 1000}-${to === null ? "" : to / 1000} ${reason}`,
  );
}

// biome-ignore format: a table
it.each([
  ["a pass covers the time since the last probe", { probe: "serving", until: 108 }, []],
  ["a failure counts from the last probe", { probe: "Unreachable", until: 108 }, ["100- Unreachable"]],
  ["but not from before the meter", { probe: "Unreachable", until: 108, owed: [[104, null]] }, ["104- Unreachable"]],
  ["a cluster that was stopped owes nothing", { probe: "Unreachable", until: 108, owed: [[0, 103]] }, []],
  ["the record covers a break in the probes", { probe: "serving", served: [[50, 198]] }, []],
  ["without one, nothing is known to have served", { probe: "serving", served: [] }, ["100-200 PlatformDown"]],
  ["each hole in it is rounded outward", { probe: "serving", served: [[50, 120.5], [150.5, 199]] }, ["120-151 PlatformDown"]],
  ["time asleep is no hole", { probe: "serving", owed: [[0, 110], [190, null]], served: [[0, 108], [190.4, 199]] }, []],
  ["a record that a probe belies is not believed", { probe: "DatastoreDown", served: [[0, 130], [140, 199]] }, ["130- PlatformDown"]],
  ["nor one that runs through an outage", { probe: "serving", wasOut: true, until: 108, served: [[0, 107]] }, ["100-108 PlatformDown"]],
  ["without a probe the record decides", { served: [[0, 150]] }, ["150- PlatformDown"]],
  ["also in the cluster's favour", { served: [[0, 199]] }, []],
  ["and blames no platform that was watching", { served: [], until: 108 }, ["100- Unreachable"]],
])("%s", (_, evidence, expected) => expect(found(evidence)).toEqual(expected));

it("gives whole seconds of the round that never overlap, with only the last one open", async () => {
  const moment = fc.integer({ min: 900, max: 1300 }).map((tenths) => tenths / 10);
  const served = fc.array(fc.tuple(moment, fc.nat(40)).map(([from, tenths]) => [from, from + tenths / 10]));
  const holds = (record, probe, wasOut) => {
    const evidence = { since: at(100), at: at(125), owed: spans([[0, null]]), served: spans(record), probe, wasOut };
    const edges = findOutages(evidence).flatMap(({ from, to }) => [from / 1000, to === null ? 125 : to / 1000]);
    expect(edges).toEqual(
      [...new Set(edges)].filter((edge) => Number.isInteger(edge) && edge >= 100 && edge <= 125).sort(),
    );
  };
  const probe = fc.constantFrom("serving", "Unreachable", undefined);
  await fc.assert(fc.property(served, probe, fc.boolean(), holds), { seed: 9, numRuns: 200 });
});
