import { expect, it } from "vitest";
import { decidePriming } from "../src/priming.ts";

const wanted = { replicas: 1, primerKey: "new" };
const ready = { ready: true, kept: true, crashLog: [] };
const booting = { ...ready, ready: false };
const stuck = { ...booting, crashLog: ['F0101 hooks.go:204] PostStartHook "rbac/bootstrap-roles" failed: timed out'] };
const decide = (before, facts = {}) =>
  decidePriming({ rescued: false, ...before }, { wanted, servers: [], primerDone: false, ...facts });

it("runs no primer for a first start, also after a route without processes", () => {
  const asleep = decide({ primed: null }, { wanted: undefined });
  expect(decide(asleep)).toEqual({ priming: false, primed: "new", rescued: false });
});

it("runs no primer while the key stays", () => {
  expect(decide({ primed: "new" })).toMatchObject({ priming: false, primed: "new" });
});

it("primes for a new key until the primer has been ready, also after a stop", () => {
  const priming = decide(decide({ primed: "old" }, { wanted: undefined }));
  expect(priming.priming).toBe(true);
  expect(decide(priming)).toEqual(priming);
  const done = decide(priming, { primerDone: true });
  expect(done).toEqual({ priming: false, primed: "new", rescued: false });
  expect(decide(done)).toEqual(done);
});

it("drops the primer when the former settings come back while their API server runs", () => {
  const back = decide(decide({ primed: "old" }), { wanted: { replicas: 1, primerKey: "old" }, servers: [ready] });
  expect(back).toEqual({ priming: false, primed: "old", rescued: false });
});

it("primes for the former settings when their API server has gone, since another primer has touched the data", () => {
  expect(decide(decide({ primed: "old" }), { wanted: { replicas: 1, primerKey: "old" } }).priming).toBe(true);
});

it("counts an API server that is not ready only if the runtime keeps it", () => {
  const priming = [true, false].map((kept) => decide({ primed: "old" }, { servers: [{ ...booting, kept }] }).priming);
  expect(priming).toEqual([false, true]);
});

it("rescues a start that failed on its own first writes once, and again only after it has been ready", () => {
  const rescue = decide({ primed: "new" }, { servers: [stuck] });
  expect(rescue).toMatchObject({ priming: true, rescued: true });
  expect(decide(rescue)).toEqual(rescue);
  const failedAgain = decide(decide(rescue, { primerDone: true }), { servers: [stuck] });
  expect(failedAgain).toEqual({ priming: false, primed: "new", rescued: true });
  expect(decide(decide(failedAgain, { servers: [ready] }), { servers: [stuck] })).toEqual(rescue);
});

it("knows that failure in a JSON log too, and rescues from no other", () => {
  const rescues = (line) => decide({ primed: "new" }, { servers: [{ ...booting, crashLog: [line] }] }).priming;
  expect(rescues(JSON.stringify({ msg: stuck.crashLog[0] }))).toBe(true);
  expect(rescues("Error: unknown flag: --nope")).toBe(false);
});

it("never primes an API server that has no primer", () => {
  expect(decide({ primed: "old" }, { wanted: { replicas: 1 }, servers: [stuck] }).priming).toBe(false);
});
