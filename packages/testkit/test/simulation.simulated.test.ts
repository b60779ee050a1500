import { kubernetesVersions } from "@airfield/domain";
import { describe, expect, it } from "vitest";
import { simulate } from "../src/simulation/index.ts";

const org = "default";
const name = "shop";
const ref = { org, name };

async function withCluster(spec = {}, options = {}) {
  const logged = [];
  const logTo = { write: (line) => logged.push(JSON.parse(line)) };
  const sim = await simulate({ logTo, ...options, settings: { AIRFIELD_LOG_LEVEL: "warn", ...options.settings } });
  const { id } = await sim.api.clusters.create.mutate({ ...ref, spec });
  await sim.ready(name);
  const status = async () => (await sim.api.clusters.get.query(ref)).status;
  return { sim, api: sim.api, id, status, logged };
}

const verbose = { extraArgs: { apiServer: ["--v=1"] } };
const isVerbose = ({ args }) => args.includes("--v=1");

describe("a cluster's life", () => {
  it("is created, and its tenant gets the platform's objects", async () => {
    const { sim, id, status, logged } = await withCluster();
    expect(sim.runtime.processes(id).map(({ component, state }) => `${component} ${state}`)).toEqual([
      "apiServer ready",
      "controllerManager ready",
      "scheduler ready",
    ]);
    expect((await status()).conditions.filter(({ type }) => type === "AccessReady")).toMatchObject([
      { status: "True" },
    ]);
    const clusterInfo = { apiVersion: "v1", kind: "ConfigMap", namespace: "kube-public", name: "cluster-info" };
    expect(sim.tenant(id).objects.get(clusterInfo)).toBeDefined();
    expect(Object.keys(await sim.data(id).read())).toContain("namespaces/default");
    expect((await sim.api.clusters.kubeconfig.mutate(ref)).kubeconfig).toContain("client-certificate-data");
    expect(logged).toEqual([]);
  });

  it("is upgraded one stage at a time: primer, new API server, old one, controllers", async () => {
    const [older, newer] = kubernetesVersions.slice(-2);
    const { sim, api, id, logged } = await withCluster({ version: older });
    await api.clusters.update.mutate({ ...ref, spec: { version: newer } });
    const stages = [];
    for (let step = await sim.step(); step; step = await sim.step()) {
      if (step.kind === "transition") stages.push(step.description.replace(` (${id})`, ""));
    }
    expect(stages).toEqual([
      `primer ${newer} gets ready`,
      `primer ${newer} stops`,
      `apiServer ${newer} gets ready`,
      `apiServer ${older} stops`,
      `controllerManager ${older} stops`,
      `scheduler ${older} stops`,
      `controllerManager ${newer} gets ready`,
      `scheduler ${newer} gets ready`,
    ]);
    expect((await sim.ready(name)).status.version).toContain(newer);
    expect(sim.runtime.versionsOn(sim.data(id).prefix)).toEqual([older, newer]);
    expect(logged).toEqual([]);
  });

  it("falls asleep when it is idle, and wakes", async () => {
    const { sim, api, id, status, logged } = await withCluster({ sleep: { idleAfter: "1h" } });
    await sim.advance("50m", { every: "5m" });
    sim.tenant(id).userRequests += 1;
    await sim.advance("50m", { every: "5m" });
    expect((await status()).phase).toBe("Ready");
    await sim.advance("20m", { every: "5m" });
    expect((await status()).phase).toBe("Sleeping");
    expect(sim.runtime.processes(id)).toEqual([]);
    await api.clusters.wake.mutate(ref);
    await sim.ready(name);
    expect(logged).toEqual([]);
  });

  it("is woken by a connection, within the hour's limit", async () => {
    const settings = { AIRFIELD_WAKES_PER_HOUR: "1" };
    const { sim, api, id, status } = await withCluster({ sleep: { wakeOnConnect: true } }, { settings });
    await api.clusters.sleep.mutate(ref);
    expect([await sim.connect(id), (await status()).phase]).toEqual(["served", "Ready"]);
    await api.clusters.sleep.mutate(ref);
    expect([await sim.connect(id), (await status()).phase]).toEqual(["refused", "Sleeping"]);
  });

  it("is backed up, restored, moved and deleted, with its keys in etcd", async () => {
    const { sim, api, id, status, logged } = await withCluster();
    await sim.data(id).put({ order: "first" });
    const backup = await api.backups.create.mutate(ref);
    await sim.settle();
    await sim.data(id).put({ order: "second" });
    await api.backups.restore.mutate({ ...ref, backupId: backup.id });
    await sim.ready(name);
    expect(await sim.data(id).read()).toMatchObject({ order: "first" });

    const east = await sim.addEtcd();
    await api.admin.datastores.add.mutate({ name: "east", ...east.connection });
    await api.admin.moves.start.mutate({ cluster: id });
    await sim.ready(name);
    expect((await status()).datastore.name).toBe("east");
    const data = sim.data(id);
    expect(await data.read()).toMatchObject({ order: "first" });

    await api.clusters.delete.mutate(ref);
    await sim.settle();
    await expect(status()).rejects.toMatchObject({ data: { httpStatus: 404 } });
    expect([await data.read(), await sim.runtime.list()]).toEqual([{}, []]);
    expect(logged).toEqual([]);
  });

  it("renews its certificates over the months, and restarts nothing", async () => {
    const { sim, id, status, logged } = await withCluster({}, { settings: { AIRFIELD_CERTIFICATE_LIFETIME: "30d" } });
    await sim.advance("60d", { every: "5d" });
    const leaves = await sim.sql(`SELECT "notAfter" > now() AS valid FROM "Credential" WHERE name = 'api-server'`);
    expect(leaves).toEqual([{ valid: true }]);
    expect((await status()).phase).toBe("Ready");
    expect(sim.runtime.starts.filter(({ clusterId }) => clusterId === id)).toHaveLength(3);
    expect(logged).toEqual([]);
  });

  it("runs in a region that gives it an endpoint of its own", async () => {
    const sim = await simulate();
    await sim.api.admin.regions.add.mutate({ name: "east", inCluster: true });
    await sim.api.admin.datastores.tie.mutate({ datastore: "local", region: null });
    const { id } = await sim.api.clusters.create.mutate({ ...ref, spec: { region: "east" } });
    await sim.ready(name);
    expect([await sim.runtimeOf("east").list(), await sim.runtime.list()]).toEqual([[id], []]);
  });
});

describe("faults", () => {
  it("rolls back a change with which the API server cannot start", async () => {
    const { sim, api, id, status } = await withCluster();
    sim.runtime.failStarts(isVerbose, "Error: too loud");
    await api.clusters.update.mutate({ ...ref, spec: verbose });
    await sim.settle();
    expect(JSON.stringify(await status())).toContain("too loud");
    expect(sim.runtime.processes(id, "apiServer")).toMatchObject([{ id: 1, state: "ready" }]);
  });

  it("settles while a stage is held, and goes on once it is let go", async () => {
    const { sim, api, id, status } = await withCluster();
    const release = sim.runtime.hold(({ process }) => process !== undefined && isVerbose(process));
    await api.clusters.update.mutate({ ...ref, spec: verbose });
    await sim.settle();
    expect((await status()).phase).toBe("Updating");
    release();
    await sim.ready(name);
    expect(sim.runtime.processes(id, "apiServer").map(isVerbose)).toEqual([true]);
  });

  it("has another worker finish what a crashed one began, once its lease has run out", async () => {
    const sim = await simulate();
    const crash = sim.crashAfter(/apply the rendering/);
    await sim.api.clusters.create.mutate(ref);
    await sim.settle();
    expect(crash.effect).toBe("apply the rendering");
    sim.startWorker();
    await sim.settle();
    expect((await sim.api.clusters.get.query(ref)).status.phase).not.toBe("Ready");
    await sim.ready(name);
  });

  it("settles while the runtime is unreachable", async () => {
    const { sim, api, status } = await withCluster();
    const reconnect = sim.runtime.disconnect("The supervisor is away.");
    await api.clusters.update.mutate({ ...ref, spec: verbose });
    await sim.settle();
    expect(JSON.stringify(await status())).toContain("The supervisor is away.");
    reconnect();
    await sim.ready(name);
  });

  it("names the culprit of a system that never settles", async () => {
    const sim = await simulate({ worker: false });
    const { jobs } = sim.core;
    jobs.consume("hooks", "restless", 1, async (id) => void (await jobs.enqueue("hooks", id)));
    await jobs.enqueue("hooks", "h1");
    await expect(sim.settle()).rejects.toThrow('does not settle: job "hooks h1"');
  });
});

it("stamps rows with the simulated time, in Prisma, in triggers and in a test's SQL", async () => {
  const startAt = "2031-05-06T07:00:00.000Z";
  const sim = await simulate({ startAt, worker: false });
  const times = await sim.sql(
    `SELECT o."createdAt", a."reportedUntil", now() FROM "Organization" o JOIN "BillingAccount" a ON a."organizationId" = o.id WHERE slug = 'default'`,
  );
  expect(Object.values(times[0]).map((time) => time.toISOString())).toEqual([startAt, startAt, startAt]);
});
