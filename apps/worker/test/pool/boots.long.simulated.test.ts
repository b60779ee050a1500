import { mebibyte } from "@airfield/domain";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { conditionOf, org, statusOf } from "../support.ts";

const plenty = 100_000;

/** No boot ends until the test says so. */
async function withRoom(bootSlots, freeMib = plenty) {
  const sim = await simulate();
  const booted = new Set();
  sim.runtime.hold(({ kind, clusterId }) => kind === "start" && !booted.has(clusterId));
  sim.runtime.space = { bootSlots, freeMemoryBytes: freeMib * mebibyte };
  return {
    sim,
    api: sim.api,
    /** Ids in the order of their starts. */
    started: () => [...new Set(sim.runtime.starts.map(({ clusterId }) => clusterId))],
    readiness: async (name) => conditionOf(await statusOf(sim, name), "Ready"),
    pool: async () => (await sim.api.admin.pools.list.query()).items[0],
    async create(name, owner = org) {
      const { id } = await sim.api.clusters.create.mutate({ org: owner, name });
      await sim.stepUntil(() => sim.core.store.boots.has(id));
      return id;
    },
    async finishBoot(id) {
      booted.add(id);
      await sim.settle();
    },
    async setFree(mib) {
      sim.runtime.space = { bootSlots, freeMemoryBytes: mib * mebibyte };
      await sim.settle();
    },
  };
}

it("starts no more at once than the runtime has slots, across workers, and lets organisations take turns", async () => {
  const { sim, api, started, readiness, create, finishBoot } = await withRoom(1);
  sim.startWorker();
  await api.orgs.create.mutate({ name: "other" });
  const mine = [await create("a"), await create("b"), await create("c"), await create("d")];
  const theirs = [await create("x", "other"), await create("y", "other")];
  await sim.settle();
  expect((await readiness("d")).message).toContain("in the queue");
  for (let count = 1; count <= 6; count += 1) {
    expect(started()).toHaveLength(count);
    await finishBoot(started().at(-1));
  }
  expect(started()).toEqual([mine[0], mine[1], theirs[0], mine[2], theirs[1], mine[3]]);
  expect(await sim.core.store.boots.busyRegions()).toEqual([]);
});

it("passes on the slot of a cluster that is deleted, and of a start that hangs", async () => {
  const { sim, api, started, create } = await withRoom(1);
  const [first, second, third] = [await create("a"), await create("b"), await create("c")];
  await sim.settle();
  expect(started()).toEqual([first]);
  await api.clusters.delete.mutate({ org, name: "a" });
  await sim.settle();
  expect(started()).toEqual([first, second]);
  await sim.advance("2m");
  expect(started()).toEqual([first, second, third]);
});

it("makes a wake wait for a slot, and gives up its place when it is put to sleep again", async () => {
  const { sim, api, started, create, finishBoot } = await withRoom(1);
  const first = await create("a");
  const sleeper = { org, name: "sleeper" };
  const { id } = await api.clusters.create.mutate({ ...sleeper, asleep: true });
  for (const action of ["wake", "sleep", "wake"]) {
    await api.clusters[action].mutate(sleeper);
    await sim.settle();
    expect(await sim.core.store.boots.has(id)).toBe(action === "wake");
  }
  expect(started()).toEqual([first]);
  await finishBoot(first);
  expect(started()).toEqual([first, id]);
});

it("does not promise the same memory to two starts", async () => {
  const { sim, started, readiness, create, finishBoot } = await withRoom(4, 700);
  const [first, second] = [await create("a"), await create("b")];
  await sim.settle();
  expect((await readiness("b")).message).toMatch(/Memory is short/);
  expect(started()).toEqual([first]);
  await finishBoot(first);
  expect(started()).toEqual([first, second]);
});

it("gives up warm control planes for a cluster that lacks memory, then refuses creates, and goes on once there is some", async () => {
  const { sim, api, started, readiness, pool, setFree } = await withRoom(4);
  await api.admin.pools.set.mutate({ size: 1 });
  await sim.settle();
  expect(started()).toHaveLength(1);
  await setFree(100);

  const { id } = await api.clusters.create.mutate({ org, name: "hungry" });
  await sim.settle();
  const message = "Region local has no memory for this control plane: it needs about 460 MiB, and 100 MiB are free.";
  expect(await readiness("hungry")).toMatchObject({
    reason: "NotEnoughMemory",
    message: expect.stringContaining(message),
  });
  expect(await pool()).toMatchObject({ size: 1, planes: [], holdup: expect.stringContaining("waits for memory") });
  await expect(api.clusters.create.mutate({ org, name: "refused" })).rejects.toThrow(message);
  const asleep = await api.clusters.create.mutate({ org, name: "asleep", asleep: true });
  await sim.settle();
  expect((await statusOf(sim, "asleep")).phase).toBe("Sleeping");
  expect(started()).not.toContain(id);
  expect(await sim.core.store.boots.has(asleep.id)).toBe(false);

  await setFree(plenty);
  await sim.advance("61s");
  expect(started()).toContain(id);
  await api.clusters.create.mutate({ org, name: "refused" });
});

it("says that a pool is short for lack of memory, while the last cluster that fits is still created", async () => {
  const { sim, api, started, pool, create, finishBoot, setFree } = await withRoom(4, 700);
  await api.admin.pools.set.mutate({ size: 1 });
  await sim.settle();
  expect((await pool()).holdup).toMatch(/local has no memory to spare.* 920 MiB/);
  expect(started()).toEqual([]);
  const id = await create("last");
  await finishBoot(id);
  expect(started()).toEqual([id]);

  await setFree(100);
  await expect(api.clusters.create.mutate({ org, name: "refused" })).rejects.toThrow("100 MiB are free");

  await setFree(plenty);
  expect(await pool()).toMatchObject({ holdup: null, planes: [{}] });
  // A full pool waits for nothing, and keeps what it has.
  await setFree(700);
  expect(await sim.core.store.shortages.freeMib("local")).toBe(700);
  expect(await pool()).toMatchObject({ holdup: null, planes: [{ state: "starting" }] });
  // One with a start under way waits for that, whose own message must show.
  await api.admin.pools.set.mutate({ size: 2 });
  expect(await pool()).toMatchObject({ holdup: null, planes: [{ state: "starting" }] });
});

it("retires the pool of a region that is being removed", async () => {
  const { sim, api, started } = await withRoom(1);
  await api.admin.pools.set.mutate({ size: 1 });
  await sim.settle();
  expect(started()).toHaveLength(1);
  await api.admin.datastores.tie.mutate({ datastore: "local", region: null });
  expect(await api.admin.regions.remove.mutate({ region: "local" })).toMatchObject({ state: "removed" });
  expect(await sim.runtime.list()).toEqual([]);
});
