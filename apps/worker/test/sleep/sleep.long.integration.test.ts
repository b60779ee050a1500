import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, kubectl, processesOf } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { configMaps, eventsOf, kubeconfigOf, org, statusOf } from "../support.ts";
import { openMeters, sleepOf, untilAsleep } from "./support.ts";
import { startWakingPlatform } from "./waking.ts";

const name = "shop";
const ref = { org, name };
let platform, api, id, send, wakes;

const read = () => send("GET", `${configMaps}/kept`);
const update = (spec) => api.clusters.update.mutate({ ...ref, spec });
const wake = () => api.clusters.wake.mutate(ref).then(() => platform.ready(name));
const fallAsleep = () => api.clusters.sleep.mutate(ref).then(() => untilAsleep(platform, name));

beforeAll(async () => {
  platform = await startWakingPlatform();
  ({ api } = platform);
  ({ id, send, wakes } = await platform.createSleeper(name));
  await wake();
  await send("POST", configMaps, { metadata: { name: "kept" }, data: { a: "b" } });
});
afterAll(() => platform?.close());

it("does not wait on its own check, which the waker would hold, at a first wake", async () => {
  const first = { org, name: "first" };
  await platform.createSleeper(first.name);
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
  await wake();
  const before = await wakes();
  const stop = platform.pauseAfter("stop the control plane", id);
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
  expect(await wakes()).toBe(before + 1);
  expect(await eventsOf(platform, id, "cluster.degraded")).toEqual([]);
});

it("stays awake while it is used, and falls asleep when only the platform asks", async () => {
  await wake();
  const sleeps = async () => (await eventsOf(platform, id, "cluster.sleep_requested")).length;
  const before = await sleeps();
  const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: bundled, namespace: default}}";
  await api.bundles.create.mutate({ org, name: "checked-each-second", manifest, cluster: name });
  await update({ sleep: { idleAfter: "12s" } });
  for (const until = Date.now() + 16_000; Date.now() < until; await sleep(500)) expect((await read()).status).toBe(200);
  expect(await sleeps()).toBe(before);

  expect((await untilAsleep(platform, name)).status.sleep).toMatchObject({ state: "asleep", cause: "idle" });
  expect(await processesOf(platform.home, id)).toEqual([]);
  expect(await openMeters(platform, id)).toEqual(["asleep", "storage"]);
  await update({ sleep: { idleAfter: null } });
});

it("is not woken by the platform, a port scan, or a client outside its allow-list", async () => {
  const { status } = await fallAsleep();
  const before = await wakes();
  const scan = connect(Number(new URL(status.endpoint).port), "127.0.0.1").end();
  await once(scan.resume(), "close");
  await expect(api.clusters.joinTokens.create.mutate(ref)).rejects.toThrow("is asleep");
  await update({ endpoint: { allowedCidrs: ["192.0.2.0/24"] } });
  await untilAsleep(platform, name);
  await expect(read()).rejects.toThrow();
  // For longer than the waker closes its listener after a refusal, so that the cluster itself is judged.
  await sleep(1100);
  await expect(read()).rejects.toThrow();
  expect(await processesOf(platform.home, id)).toEqual([]);
  expect(await wakes()).toBe(before);
  await update({ endpoint: { allowedCidrs: ["127.0.0.0/8"] } });
  await untilAsleep(platform, name);
});

it("lets kubectl outlast the time for which a connection is held, and starts with what changed meanwhile", async () => {
  await fallAsleep();
  await api.clusters.rotate.mutate({ ...ref, target: "certificates" });
  const { generation } = await update({ timeZone: "Europe/Berlin" });
  await platform.restartWorker({ AIRFIELD_WAKE_HOLD: 1 });
  await untilAsleep(platform, name);

  const got = await kubectl(await kubeconfigOf(platform, name), ["get", "configmap", "kept", "-o=jsonpath={.data.a}"]);
  expect(got).toMatchObject({ code: 0, stdout: "b" });
  expect((await platform.ready(name)).status.observedGeneration).toBe(generation);
  await platform.restartWorker();
});

it("is deleted while it wakes, and lets go of the client that it held", async () => {
  const { id, send } = await platform.createSleeper("doomed");
  const start = platform.pauseAfter("apply the rendering", id);
  const held = send("GET", configMaps).then(
    ({ status }) => status,
    ({ code }) => code,
  );
  await start.reached;
  await api.clusters.delete.mutate({ org, name: "doomed" });
  start.resume();

  expect(await held).toBe("ECONNRESET");
  await eventually(async () => (await api.clusters.list.query({ org, search: "doomed" })).items.length === 0);
  expect(await platform.runtime.list()).not.toContain(id);
  expect(await platform.sql(`SELECT * FROM "WakerPort" WHERE "clusterId" = $1`, [id])).toEqual([]);
  expect(await openMeters(platform, id)).toEqual([]);
  const types = (await eventsOf(platform, id)).map(({ type }) => type);
  expect(types.slice(types.lastIndexOf("cluster.wake_requested") + 1)).toEqual([
    "cluster.deletion_requested",
    // Its first API server may or may not have written by the time that it is stopped.
    expect.stringMatching(/^backup\.(completed|skipped)$/),
    "cluster.deleted",
  ]);
});
