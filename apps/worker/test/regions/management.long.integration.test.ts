import { eventually, kubectl, startEtcd, startPlatform } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { auditedActions, orphansOf, remove, tracesOf, untilCause, untilGone } from "../datastores/support.ts";
import { conditionOf, kubeconfigOf, org, spawnWorker, statusOf } from "../support.ts";
import { kubeconfigFor, onNodePorts as settings, startLine, untilRegion } from "./support.ts";

// The management cluster is a tenant of the region local. It has no node, so its pods are made and never run.
const region = "east";
let log = "";
let p;
let regions;
let etcd;
let line;
let admin: string;
let cluster;
let token: string;
let kubeconfig: string;

async function manage(command: string, stdin?: string): Promise<string> {
  const { code, stdout, stderr } = await kubectl(admin, command.split(" "), { stdin });
  expect(code, stderr).toBe(0);
  return stdout;
}

const namespaces = () => manage("get namespaces -o name");

async function createInEast(name: string) {
  const { id } = await p.api.clusters.create.mutate({ org, name, spec: { region } });
  await eventually(async () => expect(await manage("get deployments -A")).toContain(id)).catch(async (error) => {
    throw new Error(JSON.stringify((await statusOf(p, name)).steps), { cause: error });
  });
  return { id, user: (await p.core.store.placements.activeFor(id)).user };
}

const metricsToken = "a-token-for-the-scraper";

beforeAll(async () => {
  [p, etcd] = await Promise.all([
    startPlatform({
      logTo: { write: (text) => (log += text) },
      settings: {
        AIRFIELD_LOG_LEVEL: "debug",
        AIRFIELD_METRICS_TOKEN: metricsToken,
        AIRFIELD_DATASTORE_CHECK_INTERVAL: "1s",
        AIRFIELD_DELETION_STUCK_AFTER: "2s",
      },
    }),
    startEtcd(),
  ]);
  ({ regions } = p.api.admin);
  await p.api.clusters.create.mutate({ org, name: "management" });
  const { status } = await p.ready("management");
  admin = await kubeconfigOf(p, "management");
  line = await startLine(Number(new URL(status.endpoint).port));
  cluster = { ...parse(admin).clusters[0].cluster, server: line.url };
  await manage("apply -f -", (await p.cli("admin region rbac")).stdout);
  const readToken = () => manage("get secret airfield -n kube-system -o jsonpath={.data.token}");
  token = await eventually(async () => atob(await readToken()) || false);
  kubeconfig = kubeconfigFor(cluster, { token });
});
afterEach(async () => {
  line.set("open");
  const { datastores } = p.api.admin;
  for (const each of (await p.api.clusters.list.query({ org })).items) {
    if (each.name !== "management") await untilGone(p, await remove(p, each.name));
  }
  for (const { name } of (await datastores.list.query()).items) {
    if (name !== "local") await datastores.remove.mutate({ datastore: name });
  }
  if ((await regions.list.query()).items.length > 1) await regions.remove.mutate({ region });

  expect(await p.sql(`SELECT id FROM "Region" WHERE "sealedKubeconfig" IS NOT NULL`)).toEqual([]);
  expect(log).toContain("admin.regions.add");
  expect(JSON.stringify(await p.sql(`SELECT * FROM "AuditEntry"`)) + log).not.toContain(token);
});
afterAll(async () => {
  await p?.close();
  line?.close();
  await etcd?.close();
});

describe("registering a management cluster", () => {
  const adding = (text: string, more = {}) => regions.add.mutate({ name: region, kubeconfig: text, settings, ...more });

  it("says what is wrong with the credentials, and saves nothing", async () => {
    await expect(adding(kubeconfigFor(cluster, { token: "unknown" }))).rejects.toThrow(
      "refuses Airfield's credentials",
    );
    const otherCa = { ...cluster, "certificate-authority-data": btoa(etcd.connection.caCertificate) };
    await expect(adding(kubeconfigFor(otherCa, { token }))).rejects.toThrow("fails the TLS handshake");
    await expect(adding(await kubeconfigOf(p, "management", { role: "viewer" }))).rejects.toThrow(
      /may not list, watch, create, patch, delete secrets .*region rbac/,
    );
    const router = { kind: "ingress", address: "127.0.0.1", className: "traefik" };
    await expect(adding(kubeconfig, { settings: { ...settings, router } })).rejects.toThrow(/may not .* ingresses/);
    expect((await regions.list.query()).items.map(({ name }) => name)).toEqual(["local"]);
  });

  it("takes the service account that `region rbac` prints, and the same cluster only once", async () => {
    const added = await p.cli(`admin region add ${region} --kubeconfig - -o json`, kubeconfig);
    expect(added.code, added.stderr).toBe(0);
    expect(JSON.parse(added.stdout)).toMatchObject({
      healthy: true,
      health: { server: line.url, version: expect.stringMatching(/^v1\.34/), warnings: [] },
      delayedBecause: "Region east has no datastore with room.",
    });
    expect(await regions.update.mutate({ region, settings })).toMatchObject({ settings });
    await expect(adding(admin, { name: "twin" })).rejects.toThrow("already here as region east");
    expect(await auditedActions(p)).toContain("region.add");
  });

  it("finds a permission that was taken away later", async () => {
    await adding(kubeconfig);
    const { objects } = await regions.rbac.mutate({});
    const role = objects.find(({ kind }) => kind === "ClusterRole");
    const rules = role.rules.filter(({ resources }) => resources[0] !== "pods/log");
    await manage("apply -f -", JSON.stringify({ ...role, rules }));
    // The API server authorises from a cache.
    await eventually(async () =>
      expect(await p.cli(`admin region check ${region}`)).toMatchObject({
        code: 1,
        stdout: "The credentials may not get pods/log in all namespaces.\n",
      }),
    );
    await manage("apply -f -", JSON.stringify(role));
    await eventually(async () => expect(await regions.check.mutate({ region })).toEqual({ problems: [] }));
  });
});

describe("a region", () => {
  beforeEach(async () => {
    await regions.add.mutate({ name: region, kubeconfig, settings });
    await p.api.admin.datastores.add.mutate({ name: "east-1", region, ...etcd.connection });
  });

  it("runs its clusters on its own datastore, at the size of their plan", async () => {
    const resources = { cpuMillis: 400, memoryMiB: 640, memoryLimitMiB: 1536 };
    await p.api.admin.plans.create.mutate({ name: "large", resources });
    await p.api.admin.orgs.setPlan.mutate({ org, plan: "large" });
    await createInEast("waits");

    await eventually(async () => expect((await statusOf(p, "waits")).datastore.name).toBe("east-1"));
    const { items } = JSON.parse(await manage("get deployments -A -o json"));
    expect(items.flatMap(({ spec }) => spec.template.spec.containers).map((one) => one.resources)).toContainEqual({
      requests: { cpu: "400m", memory: "640Mi" },
      limits: { memory: "1536Mi" },
    });
    await untilRegion(p, region, { unschedulable: 1, delayedBecause: "Region east is short of room on its nodes." });
  });

  it("stops the pods of a cluster that is put to sleep after its first reconcile died", async () => {
    await p.stopWorkers();
    const { id } = await p.api.clusters.create.mutate({ org, name: "drowsy", spec: { region } });
    const worker = spawnWorker(p, {
      dieAfter: "^apply the rendering$",
      environment: { AIRFIELD_LEASE_DURATION: "5s" },
    });
    expect(await worker.died).toBe("apply the rendering");
    const replicas = async () => {
      const { items } = JSON.parse(await manage("get deployments -A -o json"));
      return items
        .filter(({ metadata }) => metadata.namespace.includes(id))
        .reduce((sum, { spec }) => sum + spec.replicas, 0);
    };
    expect(await replicas()).toBeGreaterThan(0);
    expect((await statusOf(p, "drowsy")).endpoint).toBeNull();

    await p.api.clusters.sleep.mutate({ org, name: "drowsy" });
    p.startWorker();
    await eventually(async () => expect((await statusOf(p, "drowsy")).phase).toBe("Sleeping"));
    expect(await replicas()).toBe(0);
  });

  it("takes new credentials for another cluster only when told that it was replaced", async () => {
    await createInEast("stays");
    await p.sql(`UPDATE "Region" SET health = health || '{"identity": "former"}' WHERE name = 'east'`);
    const replace = (more = {}) => regions.replaceCredentials.mutate({ region, kubeconfig, ...more });
    await expect(replace()).rejects.toThrow("replaced: This is not the cluster that east was.");
    expect(await replace({ replaced: true })).toMatchObject({ healthy: true, clusters: 1 });
    expect(await replace()).toMatchObject({ healthy: true });
  });

  it("that goes silent or is cut off is named as the cause, and is cleaned when it is back", async () => {
    const [waits, orphaned] = [
      await createInEast("waits"),
      await createInEast("orphaned"),
      await createInEast("stays"),
    ];
    line.set("silent");
    await untilRegion(p, region, { healthy: false, health: { cause: { code: "TimedOut" } } });
    for (const name of ["waits", "orphaned"]) await remove(p, name);
    await eventually(async () => {
      const deletion = await untilCause(p, waits, "Region east does not answer.");
      expect(deletion).toMatchObject({ region: { name: region }, stuckSince: expect.any(String) });
    });
    const status = await eventually(async () => {
      const seen = await statusOf(p, "stays");
      expect(conditionOf(seen, "RegionReady")).toMatchObject({ status: "False", reason: "RegionTimedOut" });
      return seen;
    });
    expect(JSON.stringify(status)).not.toContain(new URL(line.url).host);
    // A scrape leaves out what it could not count in time.
    await eventually(async () =>
      expect(
        await (await fetch(`${p.url}/metrics`, { headers: { authorization: `Bearer ${metricsToken}` } })).text(),
      ).toContain('airfield_region_up{region="east"} 0'),
    );

    const { id } = orphaned;
    const states = async () => Object.fromEntries((await orphansOf(p, { id })).map(({ kind, state }) => [kind, state]));
    expect(await tracesOf(etcd, orphaned)).not.toEqual([]);
    await p.api.admin.deletions.orphanInRegion.mutate({ region, reason: "Away", confirm: region, clusterIds: [id] });
    const inEtcd = { user: "reaped", role: "reaped", prefix: "reaped" };
    await eventually(async () => expect(await states()).toEqual({ ...inEtcd, route: "open", processes: "open" }));
    expect(await tracesOf(etcd, orphaned)).toEqual([]);
    expect(await namespaces()).toContain(id);

    line.set("cut");
    await untilRegion(p, region, { health: { cause: { code: "Unreachable" } } });
    line.set("open");
    const reaped = { ...inEtcd, route: "reaped", processes: "reaped" };
    await eventually(async () => expect(await states()).toEqual(reaped));
    await untilGone(p, waits);
    expect(await orphansOf(p, waits)).toEqual([]);
    expect(await namespaces()).not.toMatch(new RegExp(`${id}|${waits.id}`));
  });
});
