import { startReceiver } from "@airfield/testkit/billing";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it, onTestFinished } from "vitest";
import { conditionOf, eventsOf, org, statusOf } from "./support.ts";

const name = "shop";
const ref = { org, name };
const today = new Date();
const monthEnd = new Date(Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + 2));
const startAt = new Date(monthEnd.getTime() - 3_600_000);
const periods = [startAt, monthEnd].map((time) => time.toISOString().slice(0, 7));
const settings = {
  AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32",
  AIRFIELD_STORAGE_INTERVAL: "1m",
  AIRFIELD_DELETION_STUCK_AFTER: "1m",
};
const big = { kept: "x".repeat(1_200_000) };
const suspension = { org, reason: "Invoice 7 is unpaid." };

async function start(options = {}) {
  const sim = await simulate({ startAt, settings, ...options });
  const { api } = sim;
  return {
    sim,
    api,
    async create() {
      await api.clusters.create.mutate(ref);
      const { id } = await sim.ready(name);
      await sim.advance("1m");
      return id;
    },
    intervals: (meter = "controlPlane") =>
      sim.sql(`SELECT quantity::int, "endedAt" IS NULL AS open FROM "UsageInterval" WHERE meter = $1 ORDER BY id`, [
        meter,
      ]),
    usage: () => Promise.all(periods.map(async (period) => (await api.usage.get.query({ org, period })).total)),
    /** The worker dies, Valkey loses everything, and `meanwhile` happens before another worker starts. */
    async outage(meanwhile) {
      for (const worker of sim.workers()) void worker.crash();
      await meanwhile();
      sim.queues.flush();
      sim.startWorker();
    },
  };
}

it("starts the meter at first Ready, and measures storage", async () => {
  const { sim, api, intervals } = await start();
  const { id } = await api.clusters.create.mutate(ref);
  await sim.stepUntil(() => sim.runtime.planes.get(id)?.servers.length);
  expect(await intervals()).toEqual([]);
  await sim.advance("2m");
  expect(await intervals()).toEqual([{ quantity: 1, open: true }]);
  expect(await intervals("storage")).toEqual([{ quantity: 2 ** 20, open: true }]);
  await sim.data(id).put(big);
  await sim.advance("2m", { every: "1m" });
  expect((await intervals("storage")).map(({ quantity }) => quantity)).toEqual([2 ** 20, 2 ** 21]);
});

it("meters a replica change from when it is applied, across a month's end and an outage", async () => {
  const { sim, api, create, intervals, usage, outage } = await start();
  await create();
  await outage(async () => {
    await api.clusters.update.mutate({ ...ref, spec: { replicas: 2 } });
    await sim.advance(new Date(monthEnd.getTime() + 100_000));
    expect(await intervals()).toEqual([{ quantity: 1, open: true }]);
  });
  await sim.ready(name);
  expect(await intervals()).toEqual([
    { quantity: 1, open: false },
    { quantity: 2, open: true },
  ]);
  await sim.advance("50s");
  expect(await usage()).toMatchObject([{ controlPlaneSeconds: 3600 }, { controlPlaneSeconds: 100 + 2 * 50 }]);
});

it("stops the meters at a suspension's request, then the processes, and then writes only renewals", async () => {
  const { sim, api, create, intervals, usage, outage } = await start();
  const id = await create();
  await outage(async () => {
    await api.admin.orgs.suspend.mutate(suspension);
    expect([...(await intervals()), ...(await intervals("storage"))].map(({ open }) => open)).toEqual([false, false]);
  });
  await sim.settle();
  const status = await statusOf(sim, name);
  expect([status.phase, status.steps.filter(({ state }) => state !== "done")]).toEqual(["Suspended", []]);
  expect(conditionOf(status, "Ready").message).toContain(suspension.reason);
  expect(sim.runtime.processes(id)).toEqual([]);

  const before = await usage();
  const effects = [];
  sim.onEffect((effect) => effects.push(effect));
  await sim.core.jobs.enqueue("provision", id);
  await sim.advance("10m");
  expect(effects).toEqual([]);

  const issued = (await eventsOf(sim, id, "cluster.certificates_issued")).length;
  await sim.sql(`DELETE FROM "Credential" WHERE name = 'api-server'`);
  await sim.core.jobs.enqueue("provision", id);
  await sim.advance("10m");
  expect(await eventsOf(sim, id, "cluster.certificates_issued")).toHaveLength(issued + 1);
  expect((await sim.core.store.clusters.get(id)).nextRenewalAt).toBeInstanceOf(Date);
  expect(await usage()).toEqual(before);
  expect(sim.runtime.processes(id)).toEqual([]);
});

it("brings back the cluster, its data and its meters on resuming, without calling it degraded", async () => {
  const { sim, api, create, intervals } = await start();
  const id = await create();
  await sim.data(id).put(big);
  await sim.advance("2m", { every: "1m" });
  await api.admin.orgs.suspend.mutate(suspension);
  await sim.advance("10m");
  await api.admin.orgs.resume.mutate({ org });
  await sim.ready(name);
  expect((await sim.data(id).read()).kept).toHaveLength(big.kept.length);
  expect([(await intervals()).at(-1), (await intervals("storage")).at(-1)]).toEqual([
    { quantity: 1, open: true },
    { quantity: 2 ** 21, open: true },
  ]);
  const types = (await eventsOf(sim, id)).map(({ type }) => type);
  expect(types.slice(types.indexOf("cluster.suspended"))).toEqual(["cluster.suspended", "cluster.resumed"]);
});

it("bills nothing for a stuck deletion or a force-orphan, and leaves a flaky receiver with every event and the totals", async () => {
  const { sim, api, create, usage, outage } = await start({ etcd: {} });
  const receiver = await startReceiver();
  onTestFinished(() => receiver.stop());
  receiver.secret = (await api.hooks.create.mutate({ org, url: receiver.url })).secret;
  let seed = 5;
  receiver.answer = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % 4 === 0 ? 503 : 200;
  };
  const id = await create();
  await receiver.stop();
  await outage(() => sim.advance("1h"));
  await sim.advance("5m");
  await receiver.start();

  await sim.etcd.stop();
  await api.clusters.delete.mutate(ref);
  const atRequest = await usage();
  await sim.advance("3m", { every: "1m" });
  expect(await eventsOf(sim, id, "cluster.deletion_stuck")).toHaveLength(1);
  await outage(() => api.admin.deletions.orphan.mutate({ id, confirm: name, reason: "The store is gone." }));
  await sim.advance("20h", { every: "1h" });
  expect(await usage()).toEqual(atRequest);

  const { items: events } = await api.events.list.query({ org, limit: 500 });
  const received = [...receiver.events.values()].sort((a, b) => a.sequence - b.sequence);
  expect(received).toEqual(events);
  expect(received.map(({ sequence }) => sequence)).toEqual(events.map((_, index) => index + 1));
  expect(received.map(({ type }) => type)).toEqual(
    expect.arrayContaining(["cluster.orphaned", "cluster.deleted", "usage.period_closed"]),
  );
  expect(receiver.requests.filter(({ verified, body }) => body && !verified)).toEqual([]);
  expect(receiver.requests.length).toBeGreaterThan(events.length);

  const added = periods.map((period) => {
    const items = received.flatMap(({ type, data }) =>
      type === "usage.reported" && data.period === period ? data.items : [],
    );
    return {
      controlPlaneSeconds: items.reduce((sum, item) => sum + item.controlPlaneSeconds, 0),
      storageByteSeconds: String(items.reduce((sum, item) => sum + BigInt(item.storageByteSeconds), 0n)),
    };
  });
  expect(await usage()).toMatchObject(added);
  expect(added.map(({ controlPlaneSeconds }) => controlPlaneSeconds > 0)).toEqual([true, true]);
});
