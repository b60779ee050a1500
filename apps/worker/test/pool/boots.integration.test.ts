import { mebibyte, type Runtime, type RuntimeRoom } from "@airfield/domain";
import { eventually } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { org, startLightPlatform } from "../datastores/support.ts";
import { conditionOf, statusOf } from "../support.ts";
import { deleteClusters } from "./support.ts";

let p: Awaited<ReturnType<typeof startLightPlatform>>;
let room: RuntimeRoom;
/** Ids in the order of their starts, and those whose boot the test has declared over. */
let started: string[] = [];
const booted = new Set<string>();
let mostAtOnce = 0;

beforeAll(async () => {
  p = await startLightPlatform();
  const runtime: Runtime = {
    ...p.runtime,
    room: async () => room,
    async apply(bundle, epoch) {
      if (bundle.processes.length > 0 && !started.includes(bundle.clusterId)) started.push(bundle.clusterId);
      mostAtOnce = Math.max(mostAtOnce, started.filter((id) => !booted.has(id)).length);
      return p.runtime.apply(bundle, epoch);
    },
    async observe(id) {
      const seen = await p.runtime.observe(id);
      return seen && booted.has(id)
        ? { ...seen, components: seen.components.map((one) => ({ ...one, ready: 1 })) }
        : seen;
    },
  };
  room = { bootSlots: 1, freeMemoryBytes: null };
  p.startWorker({ runtime });
  p.startWorker({ runtime });
  await p.api.orgs.create.mutate({ name: "other" });
});
afterEach(async () => {
  await p.sql(`DELETE FROM "PoolSize"`);
  await deleteClusters(p);
  await eventually(async () => expect(await p.sql(`SELECT id FROM "Cluster"`)).toEqual([]));
  [started, mostAtOnce] = [[], 0];
});
afterAll(() => p?.close());

const plenty = 100_000 * mebibyte;

async function queued(name: string, owner = org): Promise<string> {
  const { id } = await p.api.clusters.create.mutate({ org: owner, name });
  await eventually(() => p.core.store.boots.has(id));
  return id;
}

async function finishBoot(id: string): Promise<void> {
  booted.add(id);
  await p.core.jobs.enqueue("provision", id);
}

it("starts no more at once than the runtime has slots, across workers, and lets organisations take turns", async () => {
  room = { bootSlots: 1, freeMemoryBytes: plenty };
  const mine = [await queued("a"), await queued("b"), await queued("c"), await queued("d")];
  const theirs = [await queued("x", "other"), await queued("y", "other")];
  await eventually(async () => expect(conditionOf(await statusOf(p, "d"), "Ready")?.message).toContain("in the queue"));
  for (let count = 1; count <= 6; count += 1) {
    await eventually(() => expect(started).toHaveLength(count));
    await finishBoot(started.at(-1) ?? "");
  }
  expect(started).toEqual([mine[0], mine[1], theirs[0], mine[2], theirs[1], mine[3]]);
  expect(mostAtOnce).toBe(1);
  await eventually(async () => expect(await p.core.store.boots.busyRegions()).toEqual([]));
});

it("passes on the slot of a cluster that is deleted, and of a start that hangs", async () => {
  room = { bootSlots: 1, freeMemoryBytes: plenty };
  const [first, second, third] = [await queued("a"), await queued("b"), await queued("c")];
  await eventually(() => expect(started).toEqual([first]));
  await p.api.clusters.delete.mutate({ org, name: "a" });
  await eventually(() => expect(started).toEqual([first, second]));
  await p.sql(`UPDATE "BootTicket" SET "grantedAt" = now() - interval '2 minutes' WHERE "clusterId" = $1`, [second]);
  await eventually(() => expect(started).toEqual([first, second, third]));
});

it("makes a wake wait for a slot, and gives up its place when it is put to sleep again", async () => {
  room = { bootSlots: 1, freeMemoryBytes: plenty };
  const first = await queued("a");
  const sleeper = { org, name: "sleeper" };
  const { id } = await p.api.clusters.create.mutate({ ...sleeper, asleep: true });
  await p.api.clusters.wake.mutate(sleeper);
  await eventually(() => p.core.store.boots.has(id));
  await p.api.clusters.sleep.mutate(sleeper);
  await eventually(async () => !(await p.core.store.boots.has(id)));
  await p.api.clusters.wake.mutate(sleeper);
  await eventually(() => p.core.store.boots.has(id));
  await eventually(() => expect(started).toEqual([first]));
  await finishBoot(first);
  await eventually(() => expect(started).toEqual([first, id]));
});

it("does not promise the same memory to two starts", async () => {
  room = { bootSlots: 4, freeMemoryBytes: 700 * mebibyte };
  const [first, second] = [await queued("a"), await queued("b")];
  await eventually(async () =>
    expect(conditionOf(await statusOf(p, "b"), "Ready")?.message).toMatch(/Memory is short/),
  );
  await eventually(() => expect(started).toEqual([first]));
  await finishBoot(first);
  await eventually(() => expect(started).toEqual([first, second]));
});

it("gives up pooled planes for a cluster that lacks memory, then refuses creates, and goes on once there is some", async () => {
  room = { bootSlots: 4, freeMemoryBytes: plenty };
  await p.api.admin.pools.set.mutate({ size: 1 });
  await eventually(() => expect(started).toHaveLength(1));
  room = { bootSlots: 4, freeMemoryBytes: 100 * mebibyte };
  await eventually(async () => (await p.core.store.shortages.freeMib("local")) === 100);

  const { id } = await p.api.clusters.create.mutate({ org, name: "hungry" });
  const message = "Region local has no memory for this control plane: it needs about 460 MiB, and 100 MiB are free.";
  await eventually(async () => {
    expect(conditionOf(await statusOf(p, "hungry"), "Ready")).toMatchObject({
      reason: "NotEnoughMemory",
      message: expect.stringContaining(message),
    });
    expect((await p.api.admin.pools.list.query()).items).toMatchObject([
      { size: 1, planes: [], holdup: expect.stringContaining("waits for memory") },
    ]);
  });
  await expect(p.api.clusters.create.mutate({ org, name: "refused" })).rejects.toThrow(message);
  const asleep = await p.api.clusters.create.mutate({ org, name: "asleep", asleep: true });
  await eventually(async () => expect((await statusOf(p, "asleep")).phase).toBe("Sleeping"));
  expect(started).not.toContain(id);
  expect(await p.core.store.boots.has(asleep.id)).toBe(false);

  room = { bootSlots: 4, freeMemoryBytes: plenty };
  await eventually(() => expect(started).toContain(id));
  await eventually(() => p.api.clusters.create.mutate({ org, name: "refused" }));
});

it("says that a pool is short for lack of memory, while the last cluster that fits is still created", async () => {
  const pool = async () => (await p.api.admin.pools.list.query()).items[0];
  room = { bootSlots: 4, freeMemoryBytes: 700 * mebibyte };
  await p.api.admin.pools.set.mutate({ size: 1 });
  await eventually(async () => expect((await pool()).holdup).toMatch(/local has no memory to spare.* 920 MiB/));
  expect(started).toEqual([]);
  const { id } = await p.api.clusters.create.mutate({ org, name: "last" });
  await eventually(() => expect(started).toEqual([id]));
  await finishBoot(id);

  room = { bootSlots: 4, freeMemoryBytes: 100 * mebibyte };
  await eventually(async () => (await p.core.store.shortages.freeMib("local")) === 100);
  await expect(p.api.clusters.create.mutate({ org, name: "refused" })).rejects.toThrow("100 MiB are free");

  room = { bootSlots: 4, freeMemoryBytes: plenty };
  await eventually(async () => expect(await pool()).toMatchObject({ holdup: null, planes: [{}] }));
  // A full pool waits for nothing, and keeps what it has.
  room = { bootSlots: 4, freeMemoryBytes: 700 * mebibyte };
  await eventually(async () => (await p.core.store.shortages.freeMib("local")) === 700);
  expect(await pool()).toMatchObject({ holdup: null, planes: [{ state: "starting" }] });
  // One with a plane under way waits for that, whose own message must show.
  await p.api.admin.pools.set.mutate({ size: 2 });
  expect(await pool()).toMatchObject({ holdup: null, planes: [{ state: "starting" }] });
});

// Last, since it leaves no region.
it("retires the pool of a region that is being removed", async () => {
  room = { bootSlots: 1, freeMemoryBytes: plenty };
  await p.api.admin.pools.set.mutate({ size: 1 });
  await eventually(() => expect(started).toHaveLength(1));
  await p.sql(`UPDATE "Datastore" SET "regionId" = NULL`);
  expect(await p.api.admin.regions.remove.mutate({ region: "local" })).toMatchObject({ state: "removed" });
  expect(await p.runtime.list()).toEqual([]);
});
