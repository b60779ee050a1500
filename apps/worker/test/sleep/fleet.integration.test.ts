import { setTimeout as sleep } from "node:timers/promises";
import { eventually, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { conditionOf, eventsOf, kubeconfigOf, org, statusOf } from "../support.ts";
import { avoidUsageReport, untilPassesEnd } from "./quiet.ts";
import { oftenSettings, openMeters, sleepOf, untilAsleep } from "./support.ts";

const names = ["plain", "named", "wakeful"];
const ids = {};
let platform;
let api;
let applied = 0;

beforeAll(async () => {
  platform = await startPlatform({
    settings: { ...oftenSettings, AIRFIELD_WAKES_PER_HOUR: "2" },
    // No version is ever there, so that a cluster which is woken starts no process.
    wrapRuntime: (runtime) => ({
      ...runtime,
      prepare: async () => ({ state: "fetching" }),
      apply(bundle, epoch) {
        applied += 1;
        return runtime.apply(bundle, epoch);
      },
    }),
  });
  ({ api } = platform);
  const specs = { named: { endpoint: { hostname: "a.example.test" } }, wakeful: { sleep: { wakeOnConnect: true } } };
  for (const name of names) {
    ids[name] = (await api.clusters.create.mutate({ org, name, asleep: true, spec: specs[name] })).id;
  }
  for (const name of names) await untilAsleep(platform, name);
});
afterAll(() => platform?.close());

const leaves = async (name) =>
  platform.sql(`SELECT id FROM "Credential" WHERE "clusterId" = $1 AND "renewAt" IS NOT NULL`, [ids[name]]);
const ports = () => platform.sql(`SELECT name FROM "Cluster" WHERE port IS NOT NULL`);

it("gives clusters that are created asleep their certificates and a meter, but no port and nothing to run", async () => {
  expect(await ports()).toEqual([]);
  expect(await platform.runtime.list()).toEqual([]);
  expect(await leaves("plain")).toHaveLength(8);
  expect(await statusOf(platform, "plain")).toMatchObject({ endpoint: null, sleep: { state: "asleep" } });
  await eventually(async () => (await api.usage.get.query({ org })).total.asleepSeconds >= 3);
  expect((await api.usage.get.query({ org })).total.controlPlaneSeconds).toBe(0);
});

it("takes a port for the first kubeconfig, and sleeps on", async () => {
  const kubeconfig = await kubeconfigOf(platform, "wakeful");
  const { status } = await untilAsleep(platform, "wakeful");
  expect(kubeconfig).toContain(`server: ${status.endpoint}`);
  expect(conditionOf(status, "WakesOnConnect")).toMatchObject({ status: "True" });
  expect(await ports()).toEqual([{ name: "wakeful" }]);
});

it("writes nothing to Postgres, etcd or the runtime while every periodic task runs over a sleeping fleet", async () => {
  async function versions() {
    const tables = await platform.sql(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
    // A datastore's row holds its health, which is no part of the fleet.
    const watched = tables.map(({ tablename }) => tablename).filter((table) => table !== "Datastore");
    const parts = watched.map((table) => `SELECT '${table}' AS table, xmin::text FROM "${table}"`);
    const { stdout } = await platform.etcd.etcdctl(["get", "/", "--write-out=json"]);
    const rows = await platform.sql(`${parts.join(" UNION ALL ")} ORDER BY 1, 2`);
    return { rows, revision: JSON.parse(stdout).header.revision, applied };
  }
  await avoidUsageReport();
  // The pass for the kubeconfig may not have ended yet.
  await untilPassesEnd(platform);
  const before = await eventually(async () => {
    const earlier = await versions();
    await sleep(2000);
    expect(await versions()).toEqual(earlier);
    return earlier;
  });
  await sleep(4000);
  expect(await versions()).toEqual(before);
  expect(before.rows.filter(({ table }) => table === "Cluster")).toHaveLength(names.length);
  expect(await platform.core.store.sleepers.withSomethingRunning()).toEqual([ids.wakeful]);
});

it("follows a new hostname while asleep, and frees the old one", async () => {
  const name = "named";
  await api.clusters.update.mutate({ org, name, spec: { endpoint: { hostname: "b.example.test" } } });
  await api.clusters.endHostnameGrace.mutate({ org, name, hostname: "a.example.test" });
  await eventually(async () => expect((await statusOf(platform, name)).formerHostnames).toEqual([]));
  await untilAsleep(platform, name);
  // A pass frees the name first, and reissues the certificate after.
  await untilPassesEnd(platform);
  const { items } = await api.clusters.certificates.query({ org, name });
  const served = items.find((certificate) => certificate.name === "api-server").names;
  expect(served.filter((each) => each.endsWith(".example.test"))).toEqual(["b.example.test"]);
});

it("acts on the last scheduled time that it missed, unless somebody has chosen since", async () => {
  const ref = { org, name: "plain" };
  // An offset of 20 minutes came 40 minutes ago, and comes again long after the test.
  const start = new Date().getUTCMinutes();
  const minute = (offset) => (start + offset) % 60;
  const missTimes = async (sleepOffset, wakeOffset, chosenAgo) => {
    const spec = { sleep: { sleepAt: `${minute(sleepOffset)} * * * *`, wakeAt: `${minute(wakeOffset)} * * * *` } };
    await api.clusters.update.mutate({ ...ref, spec });
    await eventually(async () => (await sleepOf(platform, "plain")).nextScheduledAt !== null);
    await platform.sql(
      `UPDATE "Cluster" SET "scheduledAt" = now() - interval '3h', "nextReconcileAt" = now(), "wakeCount" = "wakeCount" + 1,
        "asleepSince" = CASE WHEN "asleepSince" IS NOT NULL THEN now() - $2::interval END, "wokenAt" = now() - $2::interval
      WHERE id = $1`,
      [ids.plain, chosenAgo],
    );
    await eventually(async () => Date.parse((await sleepOf(platform, "plain")).nextScheduledAt) > Date.now());
    return sleepOf(platform, "plain");
  };
  expect(await missTimes(20, 40, "1min")).toMatchObject({ state: "asleep", cause: "request" });
  expect(await missTimes(20, 40, "4h")).toMatchObject({ state: "waking", cause: "schedule" });
  await missTimes(40, 20, "4h");
  expect((await untilAsleep(platform, "plain")).status.sleep.cause).toBe("schedule");
  const due = `SELECT "nextReconcileAt" = "scheduledAt" AS due FROM "Cluster" WHERE id = $1`;
  await eventually(async () => expect(await platform.sql(due, [ids.plain])).toEqual([{ due: true }]));
});

it("takes sleep and wake from the CLI, and limits the wakes", async () => {
  const airfield = platform.cli;
  const created = await airfield("cluster create cli --asleep --idle-after 90m --wait -o json");
  expect(JSON.parse(created.stdout)).toMatchObject({
    spec: { sleep: { idleAfter: "1h30m" } },
    status: { phase: "Sleeping" },
  });
  const ref = { org, name: "cli" };
  expect(await airfield("cluster logs cli")).toMatchObject({ stderr: expect.stringContaining("no log lines") });
  expect((await airfield("cluster wake cli")).stdout).toContain("Provisioning");
  expect((await airfield("cluster sleep cli --wait")).stdout).toContain("Sleeping");
  await api.clusters.wake.mutate(ref);
  await api.clusters.wake.mutate(ref);
  const { id } = await api.clusters.sleep.mutate(ref);
  await expect(api.clusters.wake.mutate(ref)).rejects.toMatchObject({ data: { httpStatus: 429 } });
  expect(await eventsOf(platform, id, "cluster.wake_requested")).toHaveLength(2);
});

it("renews a sleeping cluster's certificates by itself, and deletes it without a trace", async () => {
  await platform.stopWorkers();
  platform.startWorker({ settings: { ...platform.workerOptions.settings, AIRFIELD_CERTIFICATE_LIFETIME: 4 } });
  const name = "brief";
  ids[name] = (await api.clusters.create.mutate({ org, name, asleep: true })).id;
  await untilAsleep(platform, name);
  const first = (await leaves(name)).map(({ id }) => id);
  await eventually(async () => (await leaves(name)).every(({ id }) => !first.includes(id)));
  expect(await leaves(name)).toHaveLength(8);
  expect(await openMeters(platform, ids[name])).toEqual(["asleep"]);

  await api.clusters.delete.mutate({ org, name });
  await eventually(async () => (await api.clusters.list.query({ org, search: "rie" })).items.length === 0);
  expect(await openMeters(platform, ids[name])).toEqual([]);
});
