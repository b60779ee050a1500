import { reconcile } from "@airfield/reconciler";
import {
  eventually,
  kubectl,
  pidsOf,
  processesOf,
  readKubeconfig,
  servedCertificate,
  startPlatform,
  tenantClient,
} from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { closeWorkerServices, openWorkerServices } from "../src/worker.ts";
import { conditionOf, configMaps, eventsOf, kubeconfigOf, org, startTraffic, statusOf } from "./support.ts";

const name = "shop";
let platform;
let id;

async function update(spec) {
  await platform.api.clusters.update.mutate({ org, name, spec });
  return (await platform.ready(name)).status;
}

async function namesAt(url) {
  return (await servedCertificate(url)).subjectAltName.split(", ").map((entry) => entry.replace(/^[^:]+:/, ""));
}

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_BASE_DOMAIN: "k8s.example.test" } });
  ({ id } = await platform.api.clusters.create.mutate({
    org,
    name,
    spec: { network: { serviceCidrs: ["10.95.0.0/16"] } },
  }));
  await platform.ready(name);
});
afterAll(() => platform?.close());

describe("hostnames", () => {
  it("gives a cluster a default name under the base domain, and the address of its own service range", async () => {
    const { endpoint } = await statusOf(platform, name);
    expect(new URL(endpoint).hostname).toBe(`${id}.k8s.example.test`);
    expect(await namesAt(endpoint)).toEqual(
      expect.arrayContaining(["10.95.0.1", "kubernetes.default.svc.cluster.local"]),
    );
    expect(await namesAt(endpoint)).not.toContain("10.96.0.1");
  });

  it("moves certificate, route and kubeconfig together, and serves the old name until its grace is ended", async () => {
    const pids = await pidsOf(platform.home, id);
    const first = await update({ endpoint: { hostname: "first.example.test" } });
    const oldClient = tenantClient(await kubeconfigOf(platform, name));
    const second = await update({ endpoint: { hostname: "SECOND.example.test." } });
    const kubeconfig = await kubeconfigOf(platform, name);

    expect(readKubeconfig(kubeconfig).server).toBe(first.endpoint.replace("first", "second"));
    expect((await tenantClient(kubeconfig).send("GET", configMaps)).status).toBe(200);
    expect(second.formerHostnames.map(({ hostname }) => hostname)).toEqual(["first.example.test"]);
    expect((await oldClient.send("GET", configMaps)).status).toBe(200);

    await platform.api.clusters.endHostnameGrace.mutate({ org, name, hostname: "first.example.test" });
    await eventually(async () => (await statusOf(platform, name)).formerHostnames.length === 0);
    await expect(oldClient.send("GET", configMaps)).rejects.toThrow();
    expect(await namesAt(second.endpoint)).not.toContain("first.example.test");
    expect(await pidsOf(platform.home, id)).toEqual(pids);
  });

  it("issues once for a real change, never for another spelling, and drops a removed name", async () => {
    const issues = async () => (await eventsOf(platform, id, "cluster.certificates_issued")).length;
    const before = await issues();
    const { endpoint } = await update({ endpoint: { extraSans: ["extra.example.test:443", "2001:DB8:0::1"] } });
    await update({ endpoint: { extraSans: ["[2001:db8::1]", "https://EXTRA.example.test"] } });
    expect(await issues()).toBe(before + 1);
    expect(await namesAt(endpoint)).toContain("extra.example.test");
    await update({ endpoint: { extraSans: [] } });
    expect(await issues()).toBe(before + 2);
    expect(await namesAt(endpoint)).not.toContain("extra.example.test");
  });

  it("shuts out addresses that are not allowed on both ports, and stays Ready", async () => {
    const kubeconfig = await kubeconfigOf(platform, name);
    const { endpoint, directEndpoint } = await update({ endpoint: { allowedCidrs: ["192.0.2.0/24"] } });
    for (const server of [endpoint, directEndpoint]) {
      await expect(tenantClient(kubeconfig, { server }).send("GET", configMaps)).rejects.toThrow();
    }
    await update({ endpoint: { allowedCidrs: ["127.0.0.0/8"] } });
    expect((await tenantClient(kubeconfig).send("GET", configMaps)).status).toBe(200);
  });
});

describe("settings", () => {
  const direct = async () => ({ server: (await statusOf(platform, name)).directEndpoint });

  it("runs CronJobs in the cluster's time zone, restarting only what the dry run said", async () => {
    const spec = { timeZone: "Etc/GMT-12" };
    const { plan } = await platform.api.clusters.update.mutate({ org, name, spec, dryRun: true });
    expect(plan).toMatchObject({
      changes: [{ field: "spec.timeZone", before: "UTC" }],
      restarts: ["controllerManager"],
    });
    const servers = await pidsOf(platform.home, id, "kube-apiserver");
    await update(spec);
    expect(await pidsOf(platform.home, id, "kube-apiserver")).toEqual(servers);

    const kubeconfig = await kubeconfigOf(platform, name);
    const server = `--server=${(await direct()).server}`;
    const run = async (...args) => (await kubectl(kubeconfig, [server, ...args])).stdout;
    const hoursAround = (offset) => [23, 0, 1].map((step) => (new Date().getUTCHours() + offset + step) % 24).join(",");
    // A run in the past makes the controller catch up at once, instead of at the next minute.
    const status = JSON.stringify({ status: { lastScheduleTime: new Date(Date.now() - 300_000).toISOString() } });
    for (const [job, offset] of [
      ["utc", 0],
      ["local", 12],
    ]) {
      await run("create", "cronjob", job, "--image=none", `--schedule=* ${hoursAround(offset)} * * *`);
      await run("patch", "cronjob", job, "--subresource=status", "--type=merge", "-p", status);
    }
    await eventually(async () => (await run("get", "jobs", "-o", "name")).includes("/local-"));
    expect(await run("get", "jobs", "-o", "name")).not.toContain("/utc-");
  });

  it("rolls a change that cannot start back, shows the error, and keeps serving throughout", async () => {
    const kubeconfig = await kubeconfigOf(platform, name);
    const servers = await pidsOf(platform.home, id, "kube-apiserver");
    const traffic = startTraffic(() => kubeconfig);
    const spec = { extraArgs: { apiServer: ["--max-requests-inflight=-5"] } };
    const { generation } = await platform.api.clusters.update.mutate({ org, name, spec });
    const status = await eventually(async () => {
      const now = await statusOf(platform, name);
      return now.failedGeneration === generation && now.phase === "Ready" && now;
    });
    expect((await traffic.stop()).failures).toEqual([]);
    expect(status.observedGeneration).toBe(generation - 1);
    expect(conditionOf(status, "SpecApplied")).toMatchObject({
      reason: "RolledBack",
      message: expect.stringContaining("max-requests-inflight"),
    });
    expect(await pidsOf(platform.home, id, "kube-apiserver")).toEqual(servers);
  });

  it("replaces the API server for a corrected change with no failed request, and records why", async () => {
    const kubeconfig = await kubeconfigOf(platform, name);
    const servers = await pidsOf(platform.home, id, "kube-apiserver");
    const traffic = startTraffic(() => kubeconfig);
    const status = await update({ extraArgs: { apiServer: ["--max-requests-inflight=500"] } });
    expect((await traffic.stop()).failures).toEqual([]);
    expect(status.failedGeneration).toBeNull();
    expect(await pidsOf(platform.home, id, "kube-apiserver")).not.toEqual(servers);
    const restarts = await eventsOf(platform, id, "cluster.components_restarted");
    expect(restarts.at(-1).data).toMatchObject({
      components: ["apiServer"],
      reason: "spec.extraArgs.apiServer changed.",
    });
  });
});

async function passes(count, overrides, before = async () => {}) {
  const services = openWorkerServices({ ...platform.workerOptions, ...overrides });
  for (let pass = 0; pass < count; pass += 1) {
    await before();
    await reconcile(services, id);
  }
  await closeWorkerServices(services);
}

describe("a component in trouble", () => {
  function schedulerSeenAs(change) {
    const observe = async (clusterId) => {
      const observation = await platform.runtime.observe(clusterId);
      const components = observation.components.map((seen) =>
        seen.component === "scheduler" ? { ...seen, ...change } : seen,
      );
      return { ...observation, settled: false, components };
    };
    return { runtime: { ...platform.runtime, observe } };
  }

  it("has its change rolled back when it crashes only after its first probe", async () => {
    const { observedGeneration } = await update({ extraArgs: { scheduler: ["--v=3"] } });
    await platform.stopWorkers();
    await passes(
      1,
      schedulerSeenAs({ ready: 0, crash: { exit: "exit code 1", logLines: ["Error: late"], cannotStart: true } }),
    );
    platform.startWorker();
    await eventually(async () => {
      expect(await statusOf(platform, name)).toMatchObject({
        phase: "Ready",
        failedGeneration: observedGeneration,
        observedGeneration: observedGeneration - 1,
      });
    });
    const [scheduler] = await processesOf(platform.home, id, "kube-scheduler");
    expect(scheduler.declaration.args).not.toContain("--v=3");
    await update({ extraArgs: { scheduler: [] } });
  });

  it("blocks the step when it neither crashes nor answers for minutes", async () => {
    await platform.stopWorkers();
    await passes(1, schedulerSeenAs({ ready: 0 }));
    const status = await statusOf(platform, name);
    expect(conditionOf(status, "ControlPlaneReady").reason).toBe("InProgress");
    const steps = status.steps.map((step) => ({ ...step, startedAt: new Date(Date.now() - 600_000).toISOString() }));
    await platform.sql(`UPDATE "Cluster" SET status = jsonb_set(status, '{steps}', $1)`, [JSON.stringify(steps)]);
    await passes(1, schedulerSeenAs({ ready: 0 }));
    expect(conditionOf(await statusOf(platform, name), "ControlPlaneReady").reason).toBe("NotAnswering");
    platform.startWorker();
    await platform.ready(name);
  });
});

describe("a loop", () => {
  it("of reissues is stopped by the budget, which names the field", async () => {
    await platform.stopWorkers();
    const where = `"clusterId" = '${id}' AND name = 'api-server'`;
    await platform.sql(`CREATE TABLE outdated AS SELECT * FROM "Credential" WHERE ${where}`);
    await platform.api.clusters.update.mutate({ org, name, spec: { endpoint: { extraSans: ["loop.example.test"] } } });
    const before = (await eventsOf(platform, id, "cluster.certificates_issued")).length;
    const undo = () =>
      platform.sql(`DELETE FROM "Credential" WHERE ${where}; INSERT INTO "Credential" SELECT * FROM outdated`);
    await passes(9, {}, undo);

    expect(await eventsOf(platform, id, "cluster.certificates_issued")).toHaveLength(before + 5);
    expect(conditionOf(await statusOf(platform, name), "CertificatesReady")).toMatchObject({
      reason: "ReissueBudgetSpent",
      message: expect.stringMatching(/"names" keeps differing.*loop\.example\.test/),
    });
    platform.startWorker();
    await platform.api.clusters.rotate.mutate({ org, name, target: "certificates" });
    expect(await namesAt((await platform.ready(name)).status.endpoint)).toContain("loop.example.test");
  });

  it("of restarts is stopped by the budget too", async () => {
    await platform.stopWorkers();
    const forgetful = async (clusterId) => {
      const observation = await platform.runtime.observe(clusterId);
      const components = observation.components.map((seen) =>
        seen.component === "scheduler" ? { ...seen, revision: "other" } : seen,
      );
      return { ...observation, hash: "other", components };
    };
    const before = (await eventsOf(platform, id, "cluster.components_restarted")).length;
    await passes(9, { runtime: { ...platform.runtime, observe: forgetful } });
    expect(await eventsOf(platform, id, "cluster.components_restarted")).toHaveLength(before + 5);
    expect(conditionOf(await statusOf(platform, name), "ControlPlaneReady")).toMatchObject({
      reason: "RestartBudgetSpent",
      message: expect.stringContaining("scheduler.revision"),
    });
  });
});
