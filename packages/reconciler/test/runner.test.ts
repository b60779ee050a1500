import { setImmediate as turn } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { atMostEvery } from "../src/engine/controller.ts";
import { Runner } from "../src/engine/runner.ts";

function setUp(...controllers) {
  const world = { time: 0, queueUp: true, enqueued: [], consumers: {}, logged: [], leases: new Map(), sleepers: [] };
  const note = (level) => (fields) => world.logged.push([level, fields.id]);
  const log = { info: note("info"), warn: note("warn"), error: note("error"), child: () => log };
  const clock = {
    now: () => new Date(world.time),
    sleep: (ms) => new Promise((end) => world.sleepers.push({ at: world.time + ms, end })),
  };
  const jobs = {
    enqueue: async (queue, ...ids) => world.queueUp && world.enqueued.push([queue, ...ids]) > 0,
    consume: (queue, _worker, slots, handle) => Object.assign(world.consumers, { [queue]: { slots, handle } }),
    async claim(name, worker, ms) {
      if ((world.leases.get(name) ?? worker) !== worker) return false;
      return ms === 0 ? world.leases.delete(name) : Boolean(world.leases.set(name, worker));
    },
  };
  const services = { clock, jobs, log, workerName: "me", settings: { AIRFIELD_WORKER_CONCURRENCY: 4 } };
  const runner = new Runner(services, controllers);
  async function after(ms, options) {
    world.time += ms;
    runner.checkDue(options);
    await turn();
  }
  return { world, runner, after };
}

describe("a scheduled controller", () => {
  it("is checked when its pause is over, or when forced", async () => {
    const times = [];
    const due = async (_services, now) => [String(now.getTime())];
    const { after } = setUp({ name: "a", everyMs: 1000, due, run: async (_services, id) => times.push(id) });
    for (const ms of [0, 999, 1]) await after(ms);
    await after(1, { pausesUpToMs: 1000 });
    expect(times).toEqual(["0", "1000", "1001"]);
  });

  it("repeats by the clock once started, and no more once stopped", async () => {
    let runs = 0;
    const { world, runner } = setUp({ name: "a", everyMs: 700, run: async () => runs++ });
    runner.start();
    await turn();
    expect(world.sleepers.map(({ at }) => at)).toEqual([700]);
    world.sleepers.pop().end();
    await turn();
    await runner.stop();
    world.sleepers.pop().end();
    await turn();
    expect(runs).toBe(2);
  });

  it("lets no item that hangs or fails hold up another, and runs none twice at once", async () => {
    const started = [];
    const hanging = Promise.withResolvers();
    const outcomes = { hangs: () => hanging.promise, fails: () => Promise.reject(new Error("no")), works() {} };
    const run = (_services, id) => started.push(id) && outcomes[id]();
    const { runner, after } = setUp({ name: "a", everyMs: 1, due: async () => Object.keys(outcomes), run });
    await after(1);
    await after(1);
    expect(started).toEqual(["hangs", "fails", "works", "fails", "works"]);

    let idle = false;
    runner.idle().then(() => (idle = true));
    await turn();
    expect(idle).toBe(false);
    hanging.resolve();
    await turn();
    expect(idle).toBe(true);
  });

  it("logs a repeated failure once, and its end", async () => {
    let broken = true;
    const run = async () => broken && Promise.reject(new Error("no"));
    const { world, after } = setUp({ name: "a", everyMs: 1, due: async () => ["x"], run });
    for (const state of [true, true, true, false, false]) {
      broken = state;
      await after(1);
    }
    expect(world.logged).toEqual([
      ["warn", "x"],
      ["info", "x"],
    ]);
  });

  it("keeps to its concurrency, and gives each item its turn", async () => {
    const steps = [];
    async function run(_services, { id }) {
      steps.push(`begin ${id}`);
      await turn();
      steps.push(`end ${id}`);
    }
    const { runner } = setUp({
      name: "a",
      everyMs: 1,
      concurrency: 1,
      due: async () => [{ id: "x" }, { id: "y" }],
      run,
    });
    runner.checkDue();
    await runner.idle();
    expect(steps).toEqual(["begin x", "end x", "begin y", "end y"]);
  });

  it("hands its items to its queue, and offers them again within a second if that is down", async () => {
    const ran = [];
    const queued = { name: "a", everyMs: 60_000, queue: "apply", concurrency: 3, due: async () => ["x"] };
    const { world, after } = setUp({ ...queued, run: async (_services, id) => ran.push(id) });
    world.queueUp = false;
    await after(0);
    world.queueUp = true;
    await after(1000);
    await after(1000);
    expect([world.enqueued, ran]).toEqual([[["apply", "x"]], []]);
    await world.consumers.apply.handle("x");
    expect([world.consumers.apply.slots, ran]).toEqual([3, ["x"]]);
  });

  it("without a limit takes no slot of its queue, and does without the queue while that is down", async () => {
    const ran = [];
    const run = (_services, id) => new Promise(() => ran.push(id));
    const { world, after } = setUp({ name: "a", everyMs: 1, queue: "hooks", due: async () => ["y"], run });
    await world.consumers.hooks.handle("x");
    world.queueUp = false;
    await after(1);
    expect(ran).toEqual(["x", "y"]);
  });
});

describe("a watcher", () => {
  function watching(targets, exclusive) {
    const steps = [];
    function watch(_services, id, ended) {
      steps.push(`open ${id}`);
      ended.addEventListener("abort", () => steps.push(`close ${id}`));
      return { check: async () => steps.push(`check ${id}`) };
    }
    const platform = setUp({ name: "w", everyMs: 500, exclusive, targets: async () => targets, watch });
    return { ...platform, taken: () => steps.splice(0) };
  }

  it("keeps one watch for each target until the target is gone", async () => {
    const targets = ["x"];
    const { after, taken } = watching(targets);
    await after(0);
    await after(500);
    expect(taken()).toEqual(["open x", "check x", "check x"]);
    targets[0] = "y";
    await after(1500);
    expect(taken().filter((step) => !step.startsWith("check"))).toEqual(["close x", "open y"]);
  });

  it("if exclusive, watches only while it has the lease, and gives that up when it stops", async () => {
    const { world, runner, after, taken } = watching(["x", "y"], true);
    world.leases.set("w-y", "other");
    await after(0);
    expect(taken()).toEqual(["open x", "check x"]);
    world.leases.set("w-x", "other").delete("w-y");
    await after(2000);
    await runner.stop();
    expect(taken().filter((step) => !step.startsWith("check"))).toEqual(["close x", "open y", "close y"]);
    expect([...world.leases]).toEqual([["w-x", "other"]]);
  });
});

it("gives each id one turn in each period", () => {
  const hasTurn = atMostEvery(10);
  const asked = [0, 5, 9, 10, 14, 15].map((ms, index) => hasTurn(new Date(ms), "xyxxyy"[index]));
  expect(asked).toEqual([true, true, false, true, false, true]);
});
