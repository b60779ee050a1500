import { eventually, pidsOf, startPlatform, startValkey, tenantClient } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { configMaps, eventsOf, kubeconfigOf, org, spawnWorker, statusOf } from "./support.ts";

let valkey;
let platform;

beforeAll(async () => {
  valkey = await startValkey();
  platform = await startPlatform({
    worker: false,
    settings: { AIRFIELD_VALKEY_URL: valkey.url, AIRFIELD_LEASE_DURATION: "2s" },
  });
});
afterEach(async () => {
  await platform.stopWorkers();
  platform.startWorker();
  for (const { name } of (await platform.api.clusters.list.query({ org })).items) {
    await platform.api.clusters.delete.mutate({ org, name });
  }
  await eventually(async () => (await platform.api.clusters.list.query({ org })).items.length === 0);
  await platform.stopWorkers();
});
afterAll(async () => {
  await platform?.close();
  await valkey?.close();
});

async function authoritiesOf(id) {
  const rows = await platform.sql(
    `SELECT "publicPart" FROM "Credential" WHERE "clusterId" = $1 AND name = 'cluster-ca'`,
    [id],
  );
  return rows.map(({ publicPart }) => publicPart);
}

async function expectOneWorkingCluster(name) {
  const { id, status } = await platform.ready(name);
  expect(await authoritiesOf(id)).toHaveLength(1);
  expect(await platform.runtime.list()).toEqual([id]);
  expect(await pidsOf(platform.home, id)).toHaveLength(3);
  const users = (await platform.etcd.etcdctl(["user", "list"])).stdout.trim().split("\n");
  expect(users.filter((user) => user !== "root")).toEqual([status.datastore.prefix.replaceAll("/", "")]);
  expect(await eventsOf(platform, id, "cluster.ready")).toHaveLength(1);
  expect(await eventsOf(platform, id, "cluster.certificates_issued")).toHaveLength(1);
  const written = await tenantClient(await kubeconfigOf(platform, name)).send("POST", configMaps, {
    metadata: { name: "x" },
  });
  expect(written.status).toBe(201);
}

it("ends with one cluster and one CA when the worker is killed after each effect", async () => {
  const { id } = await platform.api.clusters.create.mutate({ org, name: "crashed" });
  const deaths = [];
  const authorities = new Set();
  let deathWithCertificates;
  while ((await statusOf(platform, "crashed")).phase !== "Ready") {
    // Each application of the rendering makes progress, so every one of them can be fatal. Others are fatal once.
    const survived = deaths.filter((name) => name !== "apply the rendering");
    const worker = spawnWorker(platform, { dieAfter: `^(?!(${survived.join("|")})$)` });
    let death;
    void worker.died.then((name) => (death = name ?? "an exit of its own"));
    await eventually(async () => death !== undefined || (await statusOf(platform, "crashed")).phase === "Ready");
    if (death !== undefined) deaths.push(death);
    await worker.kill();
    // The first death keeps its queues, so that a dead worker's job is recovered too. Later ones skip that wait.
    if (deaths.length > 1) await valkey.flush();
    for (const authority of await authoritiesOf(id)) authorities.add(authority);
    // Waits for a commit that the worker had already sent.
    await platform.sql(`SELECT FROM "Cluster" WHERE id = $1 FOR SHARE`, [id]);
    if ((await eventsOf(platform, id, "cluster.certificates_issued")).length > 0) deathWithCertificates ??= death;
  }
  // The datastore user is made beside the certificates, so its effects can kill the worker during their commit.
  expect(deathWithCertificates).toMatch(/^(store the certificates|datastore (marker|user)|placement provisioned)$/);
  expect(deaths).toEqual(expect.arrayContaining(["apply the rendering", "apply the access roles"]));
  expect(deaths).not.toContain("an exit of its own");
  expect(authorities.size).toBe(1);
  platform.startWorker();
  await expectOneWorkingCluster("crashed");
});

it("ends the same with two workers at once and Valkey flushed after every effect", async () => {
  const flushes = [];
  let ready = false;
  async function afterEffect() {
    if (ready) return;
    flushes.push(valkey.flush());
    await flushes.at(-1);
  }
  const workers = [platform.startWorker({ afterEffect }), platform.startWorker({ afterEffect })];
  const { id } = await platform.api.clusters.create.mutate({ org, name: "raced" });
  // Different queues, so that the two really do meet at the lease.
  await Promise.all(
    ["provision", "certificates"].map((queue, index) => workers[index].services.jobs.enqueue(queue, id)),
  );
  await platform.ready("raced");
  // A flush would also drop the request for a kubeconfig, which nothing sends again.
  ready = true;
  await Promise.all(flushes);
  await expectOneWorkingCluster("raced");
});

it("accepts a create while Valkey is down, and provisions it once Valkey is back", async () => {
  platform.startWorker();
  await valkey.stop();
  await platform.api.clusters.create.mutate({ org, name: "unqueued" });
  await valkey.start();
  await expectOneWorkingCluster("unqueued");
});
