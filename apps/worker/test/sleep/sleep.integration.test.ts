import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, kubectl, processesOf, startPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { configMaps, eventsOf, kubeconfigOf, org, statusOf } from "../support.ts";
import { openMeters, sleepOf, untilAsleep } from "./support.ts";

const name = "shop";
const ref = { org, name };
let platform;
let api;
let id;
let kubeconfig;
let afterEffect = (_name) => {};

const send = (...request) => tenantClient(kubeconfig, { timeoutMs: 120_000 }).send(...request);
const read = () => send("GET", `${configMaps}/kept`);
const update = (spec) => api.clusters.update.mutate({ ...ref, spec });
const wakes = async () => (await eventsOf(platform, id, "cluster.wake_requested")).length;

async function restartWorker(settings = {}) {
  await platform.stopWorkers();
  platform.startWorker({
    settings: { ...platform.workerOptions.settings, ...settings },
    afterEffect: (effect) => afterEffect(effect),
  });
  // A worker's start is not awaited.
  for (const listener of await platform.sql(`SELECT host, port FROM "WakerPort"`)) {
    await eventually(async () => {
      const silent = connect(listener);
      await once(silent, "connect").finally(() => silent.destroy());
    });
  }
}

/** Holds the worker just after an effect, until `resume`. */
function pauseAfter(wanted) {
  const [reached, resumed] = [Promise.withResolvers(), Promise.withResolvers()];
  afterEffect = (effect) => {
    if (effect !== wanted) return;
    afterEffect = () => {};
    reached.resolve();
    return resumed.promise;
  };
  return { reached: reached.promise, resume: resumed.resolve };
}

/** For longer than the waker shuts its door after a refusal, so that the cluster itself is judged. */
async function expectNoWake() {
  const before = await wakes();
  await expect(read()).rejects.toThrow();
  await sleep(1100);
  await expect(read()).rejects.toThrow();
  expect(await wakes()).toBe(before);
  expect(await processesOf(platform.home, id)).toEqual([]);
}

beforeAll(async () => {
  platform = await startPlatform({
    worker: false,
    settings: { AIRFIELD_WAKE_HOLD: "2m", AIRFIELD_DRIFT_INTERVAL: "1s", AIRFIELD_DIAGNOSIS_INTERVAL: "1s" },
  });
  ({ api } = platform);
  await restartWorker();
});
afterAll(() => platform?.close());

it("holds a write to a cluster that was created asleep, until its first start has made the owner's role", async () => {
  ({ id } = await api.clusters.create.mutate({ ...ref, asleep: true, spec: { sleep: { wakeOnConnect: true } } }));
  await untilAsleep(platform, name);
  kubeconfig = await kubeconfigOf(platform, name);
  expect(await statusOf(platform, name)).toMatchObject({ phase: "Sleeping" });

  const start = pauseAfter("apply the bundle");
  const created = send("POST", configMaps, { metadata: { name: "kept" }, data: { a: "b" } });
  await start.reached;
  await eventually(async () => (await platform.runtime.observe(id)).servers.length > 0);
  await sleep(1000);
  const rerouting = pauseAfter("apply the bundle");
  start.resume();
  await rerouting.reached;
  await sleep(1000);
  const listed = send("GET", configMaps);
  await sleep(1000);
  rerouting.resume();
  expect(await Promise.all([created, listed])).toMatchObject([{ status: 201 }, { status: 200 }]);
  expect((await platform.ready(name)).status.sleep).toMatchObject({ state: "awake", cause: "connection" });
  expect(await openMeters(platform, id)).not.toContain("asleep");
});

it("does not wait on its own check, which the waker would hold, at a first wake", async () => {
  const first = { org, name: "first" };
  await api.clusters.create.mutate({ ...first, asleep: true, spec: { sleep: { wakeOnConnect: true } } });
  await untilAsleep(platform, first.name);
  await kubeconfigOf(platform, first.name);
  await api.clusters.wake.mutate(first);
  const messages = new Set();
  await eventually(
    async () => {
      const { phase, steps } = await statusOf(platform, first.name);
      for (const { message } of steps) messages.add(message);
      return phase === "Ready";
    },
    { intervalMs: 10 },
  );
  await api.clusters.delete.mutate(first);
  expect([...messages].join("\n")).not.toContain("no answer within");
});

it("serves a connection that arrives while the cluster is falling asleep", async () => {
  const stop = pauseAfter("stop the control plane");
  await api.clusters.sleep.mutate(ref);
  await stop.reached;
  // Once its API server has gone, only the waker can answer.
  await eventually(async () => (await platform.runtime.observe(id)).settled);
  expect(await sleepOf(platform, name)).toMatchObject({ state: "fallingAsleep" });
  const answers = Promise.all([read(), read()]);
  await sleep(300);
  stop.resume();

  expect(await answers).toMatchObject([{ status: 200 }, { status: 200 }]);
  await platform.ready(name);
  expect(await wakes()).toBe(2);
  expect(await eventsOf(platform, id, "cluster.degraded")).toEqual([]);
});

it("stays awake while it is used, and falls asleep when only the platform asks", async () => {
  const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: bundled, namespace: default}}";
  await api.bundles.create.mutate({ org, name: "checked-each-second", manifest, cluster: name });
  await update({ sleep: { idleAfter: "12s" } });
  for (const until = Date.now() + 16_000; Date.now() < until; await sleep(500)) expect((await read()).status).toBe(200);
  expect(await eventsOf(platform, id, "cluster.sleep_requested")).toHaveLength(1);

  expect((await untilAsleep(platform, name)).status.sleep).toMatchObject({ state: "asleep", cause: "idle" });
  expect(await processesOf(platform.home, id)).toEqual([]);
  expect(await openMeters(platform, id)).toEqual(["asleep", "storage"]);
  await update({ sleep: { idleAfter: null } });
});

it("is not woken by the platform, a port scan, or a client outside its allow-list", async () => {
  const { status } = await untilAsleep(platform, name);
  const scan = connect(Number(new URL(status.endpoint).port), "127.0.0.1").end();
  await once(scan.resume(), "close");
  await expect(api.clusters.joinTokens.create.mutate(ref)).rejects.toThrow("is asleep");
  await update({ endpoint: { allowedCidrs: ["192.0.2.0/24"] } });
  await untilAsleep(platform, name);
  await expectNoWake();
  expect(await wakes()).toBe(2);
  await update({ endpoint: { allowedCidrs: ["127.0.0.0/8"] } });
  await untilAsleep(platform, name);
});

it("is not woken beyond its limit, nor while it is suspended", async () => {
  await restartWorker({ AIRFIELD_WAKES_PER_HOUR: 2 });
  await expectNoWake();
  await restartWorker();

  await api.admin.orgs.suspend.mutate({ org, reason: "Unpaid." });
  await expectNoWake();
  await expect(api.clusters.wake.mutate(ref)).rejects.toThrow("suspended");
  await eventually(async () => (await statusOf(platform, name)).phase === "Suspended");
  expect(await openMeters(platform, id)).toEqual([]);
  await api.admin.orgs.resume.mutate({ org });
  await untilAsleep(platform, name);
  expect(await openMeters(platform, id)).toEqual(["asleep", "storage"]);
});

it("lets kubectl outlast the time for which a connection is held, and starts with what changed meanwhile", async () => {
  await api.clusters.rotate.mutate({ ...ref, target: "certificates" });
  const { generation } = await update({ timeZone: "Europe/Berlin" });
  await restartWorker({ AIRFIELD_WAKE_HOLD: 1 });
  await untilAsleep(platform, name);

  const got = await kubectl(await kubeconfigOf(platform, name), ["get", "configmap", "kept", "-o=jsonpath={.data.a}"]);
  expect(got).toMatchObject({ code: 0, stdout: "b" });
  expect((await platform.ready(name)).status.observedGeneration).toBe(generation);
  await restartWorker();
});

it("is deleted while it wakes, and lets go of the client that it held", async () => {
  await api.clusters.sleep.mutate(ref);
  await untilAsleep(platform, name);
  const start = pauseAfter("apply the bundle");
  const held = read().then(
    ({ status }) => status,
    ({ code }) => code,
  );
  await start.reached;
  await api.clusters.delete.mutate(ref);
  start.resume();

  expect(await held).toBe("ECONNRESET");
  await eventually(async () => (await api.clusters.list.query({ org })).items.length === 0);
  expect(await platform.runtime.list()).toEqual([]);
  expect(await platform.sql(`SELECT * FROM "WakerPort"`)).toEqual([]);
  expect(await openMeters(platform, id)).toEqual([]);
  const types = (await eventsOf(platform, id)).map(({ type }) => type);
  expect(types.slice(types.lastIndexOf("cluster.wake_requested") + 1)).toEqual([
    "cluster.deletion_requested",
    "cluster.deleted",
  ]);
});
