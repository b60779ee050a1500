// Work that hangs must not take every slot of a real worker on real queues.
import { eventually } from "@airfield/testkit";
import { startReceiver } from "@airfield/testkit/billing";
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from "vitest";
import {
  createTenant,
  eventsOf,
  filesMentioning,
  org,
  orphan,
  remove,
  startLightPlatform,
  statesOf,
  tracesOf,
  untilGone,
  untilReaped,
} from "./datastores/support.ts";
import { insertRegion, startLine, untilRegion } from "./regions/support.ts";

let p;

beforeAll(async () => {
  p = await startLightPlatform({ AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32", AIRFIELD_HOOK_TIMEOUT: "10m" });
});
afterEach(() => p.stopWorkers());
afterAll(() => p?.close());

it("lists the worker that serves the queues", async () => {
  const { workerName } = p.startWorker({ runtime: p.runtime }).services;
  await eventually(async () =>
    expect(await p.api.admin.queues.query()).toMatchObject({ problem: null, workers: [{ name: workerName }] }),
  );
});

it("ends a deletion by force while every teardown slot hangs, and purges only after the processes are gone", async () => {
  const released = Promise.withResolvers();
  const hanging = new Set();
  async function hang(id, epoch) {
    hanging.add(id);
    await released.promise;
    return p.runtime.remove(id, epoch);
  }
  p.startWorker({ runtime: { ...p.runtime, remove: hang } });
  const clusters = await Promise.all([1, 2, 3, 4, 5].map((number) => createTenant(p, `hang-${number}`)));
  try {
    for (const { name } of clusters) await remove(p, name);
    await eventually(() => hanging.size === 4);
    for (const cluster of clusters) await orphan(p, cluster);
    expect((await p.api.admin.deletions.list.query({})).items).toEqual([]);
    const revoked = expect.arrayContaining(["role reaped", "user reaped"]);
    for (const cluster of clusters) await eventually(async () => expect(await statesOf(p, cluster)).toEqual(revoked));
    for (const cluster of clusters) {
      expect(await statesOf(p, cluster)).toEqual(expect.arrayContaining(["processes open", "prefix open"]));
      expect(await tracesOf(p.etcd, cluster)).toEqual([`prefix ${cluster.prefix}`]);
    }
  } finally {
    released.resolve();
  }
  await untilReaped(p);
  for (const cluster of clusters) {
    expect([...(await tracesOf(p.etcd, cluster)), ...filesMentioning(p, cluster.id)]).toEqual([]);
    expect((await eventsOf(p, cluster)).filter(({ type }) => type === "cluster.deleted")).toHaveLength(1);
  }
});

it("finishes one region's work while more of another's waits than a worker has slots", async () => {
  const line = await startLine();
  onTestFinished(() => line.close());
  const region = "silent";
  await insertRegion(p, region, { server: line.url });
  const names = Array.from({ length: 12 }, (_, index) => `silent-${index}`);
  for (const name of names) await p.api.clusters.create.mutate({ org, name, spec: { region } });
  for (const name of names.slice(0, 6)) await remove(p, name);
  p.startWorker({ runtime: p.runtime });
  const tenant = await createTenant(p, "served", { spec: { region: "local" } });
  await remove(p, "served");
  await untilGone(p, tenant);
  await untilRegion(p, region, { healthy: false, clusters: 12 });

  for (const name of names.slice(6)) await remove(p, name);
  await p.api.admin.regions.remove.mutate({ region, lost: true });
  await untilRegion(p, region, { clusters: 0 });
  await p.api.admin.orphans.writeOffInRegion.mutate({ region, reason: "Gone" });
});

it("delivers events while more receivers hang than the queue has slots", async () => {
  p.startWorker({ runtime: p.runtime });
  async function emitTo(name, count, answer) {
    const { id } = await p.api.orgs.create.mutate({ name });
    const receivers = await Promise.all(Array.from({ length: count }, startReceiver));
    for (const receiver of receivers) {
      onTestFinished(receiver.stop);
      const { secret } = await p.api.hooks.create.mutate({ org: name, url: receiver.url });
      Object.assign(receiver, { secret, answer: () => answer });
    }
    await p.core.store.events.append(id, "note", "Something happened.");
    return receivers;
  }
  const hanging = await emitTo("hanging", 16, "hang");
  await eventually(() => hanging.every(({ requests }) => requests.length === 1));
  const [answering] = await emitTo("answering", 1, 200);
  await eventually(() => answering.events.size === 1);
  await p.api.orgs.delete.mutate({ org: "hanging" });
});
