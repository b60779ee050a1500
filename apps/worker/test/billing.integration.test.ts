import { setTimeout as sleep } from "node:timers/promises";
import { measureStorage, reconcile } from "@airfield/reconciler";
import { eventually, processesOf, startPlatform, startValkey, tenantClient } from "@airfield/testkit";
import { setUsageClock, startReceiver } from "@airfield/testkit/billing";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { closeWorkerServices, openWorkerServices } from "../src/worker.ts";
import { conditionOf, configMaps, eventsOf, kubeconfigOf, org, spawnWorker, statusOf } from "./support.ts";

const name = "shop";
const periods = ["2040-01", "2040-02"];
let platform;
let api;
let valkey;
let worker;
let receiver;
let id;

const intervals = (meter = "controlPlane") =>
  platform.sql(`SELECT quantity::int, "endedAt" IS NULL AS open FROM "UsageInterval" WHERE meter = $1 ORDER BY id`, [
    meter,
  ]);
const usage = () => Promise.all(periods.map(async (period) => (await api.usage.get.query({ org, period })).total));
const tenant = async () => tenantClient(await kubeconfigOf(platform, name));

async function crash() {
  await worker.kill();
  await valkey.flush();
  worker = spawnWorker(platform);
}

beforeAll(async () => {
  [valkey, receiver] = await Promise.all([startValkey(), startReceiver()]);
  platform = await startPlatform({
    worker: false,
    settings: {
      AIRFIELD_VALKEY_URL: valkey.url,
      AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32",
      AIRFIELD_HOOK_TIMEOUT: "2s",
      AIRFIELD_USAGE_REPORT_INTERVAL: "3s",
      AIRFIELD_STORAGE_INTERVAL: "1s",
      AIRFIELD_DELETION_STUCK_AFTER: "1s",
      AIRFIELD_LEASE_DURATION: "4s",
    },
  });
  ({ api } = platform);
  await setUsageClock(platform, "2040-01-31T23:00:00Z", "running");
  receiver.secret = (await api.hooks.create.mutate({ org, url: receiver.url })).secret;
  let seed = 5;
  receiver.answer = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % 4 === 0 ? 503 : 200;
  };
});
// A worker is killed at the end of each test, with whatever it was sending.
beforeEach(() => {
  worker = spawnWorker(platform);
});
afterAll(async () => {
  await platform?.close();
  await Promise.all([valkey?.close(), receiver?.stop()]);
});

it("starts the meter at first Ready, and measures storage", async () => {
  ({ id } = await api.clusters.create.mutate({ org, name }));
  expect(await intervals()).toEqual([]);
  await platform.ready(name);
  expect(await intervals()).toEqual([{ quantity: 1, open: true }]);
  await eventually(async () => expect(await intervals("storage")).toEqual([{ quantity: 2 ** 20, open: true }]));
  const big = { metadata: { name: "kept" }, data: { text: "x".repeat(1_000_000) } };
  expect((await (await tenant()).send("POST", configMaps, big)).status).toBe(201);
  await eventually(async () =>
    expect((await intervals("storage")).map(({ quantity }) => quantity)).toEqual([2 ** 20, 2 ** 21]),
  );
});

it("meters a replica change from when it is applied, across a month's end and an outage", async () => {
  await receiver.stop();
  await worker.kill();
  await api.clusters.update.mutate({ org, name, spec: { replicas: 2 } });
  expect(await intervals()).toEqual([{ quantity: 1, open: true }]);
  await setUsageClock(platform, "2040-01-31T23:59:58Z", "running");
  await crash();
  await receiver.start();
  await platform.ready(name);
  expect(await intervals()).toEqual([
    { quantity: 1, open: false },
    { quantity: 2, open: true },
  ]);
  await api.clusters.update.mutate({ org, name, spec: { replicas: 1 } });
  await platform.ready(name);
});

it("stops the meters at a suspension's request, then the processes, and then writes only renewals", async () => {
  await worker.kill();
  await api.admin.orgs.suspend.mutate({ org, reason: "Invoice 7 is unpaid." });
  expect([...(await intervals()), ...(await intervals("storage"))].filter(({ open }) => open)).toEqual([]);
  await crash();
  await eventually(async () => {
    // One reading: the steps of a Ready cluster are all done too.
    const { phase, steps } = await statusOf(platform, name);
    return phase === "Suspended" && steps.every(({ state }) => state === "done");
  });
  expect(await processesOf(platform.home, id)).toEqual([]);
  expect(conditionOf(await statusOf(platform, name), "Ready").message).toContain("Invoice 7 is unpaid.");
  await eventually(async () => (await platform.core.store.clusters.get(id)).nextReconcileAt === null);
  await worker.kill();

  const effects = [];
  const services = openWorkerServices({ ...platform.workerOptions, afterEffect: (effect) => effects.push(effect) });
  try {
    const before = await usage();
    await reconcile(services, id);
    await measureStorage(services, await services.store.clusters.get(id));
    expect(effects).toEqual([]);

    const issued = (await eventsOf(platform, id, "cluster.certificates_issued")).length;
    await platform.sql(`DELETE FROM "Credential" WHERE name = 'api-server'`);
    await eventually(async () => {
      await reconcile(services, id);
      expect(await eventsOf(platform, id, "cluster.certificates_issued")).toHaveLength(issued + 1);
    });
    expect((await platform.core.store.clusters.get(id)).nextRenewalAt).toBeInstanceOf(Date);
    await sleep(1000);
    expect(await usage()).toEqual(before);
    expect(await processesOf(platform.home, id)).toEqual([]);
  } finally {
    await closeWorkerServices(services);
  }
});

it("brings back the cluster, its data and its meters on resuming, without calling it degraded", async () => {
  await api.admin.orgs.resume.mutate({ org });
  await platform.ready(name);
  expect((await (await tenant()).send("GET", `${configMaps}/kept`)).status).toBe(200);
  expect([(await intervals()).at(-1), (await intervals("storage")).at(-1)]).toEqual([
    { quantity: 1, open: true },
    { quantity: 2 ** 21, open: true },
  ]);
  const types = (await eventsOf(platform, id)).map(({ type }) => type);
  expect(types.slice(types.indexOf("cluster.suspended"))).toEqual([
    "cluster.suspended",
    "cluster.certificates_issued",
    "cluster.resumed",
  ]);
});

it("bills nothing for a stuck deletion or a force-orphan", async () => {
  await platform.etcd.stop();
  await api.clusters.delete.mutate({ org, name });
  const atRequest = await usage();
  await eventually(async () => (await eventsOf(platform, id, "cluster.deletion_stuck")).length > 0);
  await api.admin.deletions.orphan.mutate({ id, confirm: name, reason: "The store is gone." });
  await crash();
  expect(await usage()).toEqual(atRequest);
});

it("leaves the receiver with every event and no gap, and with the usage API's totals to the second", async () => {
  await eventually(async () => (await platform.sql(`SELECT FROM "BillingAccount" WHERE unreported`)).length === 0);
  const { items: events } = await api.events.list.query({ org, limit: 500 });
  await eventually(() => receiver.events.size === events.length);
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
