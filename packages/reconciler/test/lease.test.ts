import { setImmediate as turn } from "node:timers/promises";
import { StaleEpochError } from "@airfield/domain";
import { expect, it } from "vitest";
import { withLease } from "../src/engine/lease.ts";

async function holding(...answers) {
  let time = 0;
  let endSleep;
  const extended = [];
  const clock = {
    now: () => new Date(time),
    sleep: (_ms, signal) =>
      new Promise((end) => {
        endSleep = end;
        signal.addEventListener("abort", end);
      }),
  };
  const leases = {
    acquire: async () => 3,
    extend: async (_id, _epoch, seconds) => extended.push(seconds) && (answers.shift()?.() ?? true),
  };
  const services = { clock, store: { leases }, settings: { AIRFIELD_LEASE_DURATION: 15 }, log: { warn() {} } };
  const [given, work] = [Promise.withResolvers(), Promise.withResolvers()];
  const result = withLease(services, "c", (lease) => given.resolve(lease) ?? work.promise);
  async function beat() {
    time += 5000;
    endSleep();
    await turn();
  }
  return { lease: await given.promise, beat, work, result, extended };
}

const outage = () => Promise.reject(new Error("Postgres does not answer."));

it("renews a lease while the work lasts, and then gives it back", async () => {
  const { lease, beat, work, result, extended } = await holding();
  for (let beats = 0; beats < 4; beats++) await beat();
  expect(lease.held()).toBe(true);
  work.resolve("made");
  expect([await result, extended]).toEqual(["made", [15, 15, 15, 15, 0]]);
});

it("counts a lease as over once it may have expired, and as held again if nobody took it", async () => {
  const { lease, beat } = await holding(outage, outage, outage);
  const held = [];
  for (let beats = 0; beats < 4; beats++) held.push(await beat().then(lease.held));
  expect([held, lease.lost.aborted]).toEqual([[true, true, false, true], false]);
});

it("tells the work when another has taken over", async () => {
  const { lease, beat, work, result } = await holding(() => false);
  await beat();
  expect([lease.held(), lease.lost.aborted]).toEqual([false, true]);
  work.reject(new StaleEpochError("Over."));
  expect(await result).toBe("lost");
});
