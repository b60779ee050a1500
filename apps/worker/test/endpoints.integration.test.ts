import { eventually, pidsOf, readKubeconfig, servedCertificate, startPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import {
  conditionOf,
  configMaps,
  eventsOf,
  kubeconfigOf,
  org,
  startTraffic,
  statusOf,
  untilRolledBack,
} from "./support.ts";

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
    const { endpoint } = await update({ endpoint: { hostname: null } });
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

  it("shuts out addresses that are not allowed on both ports, ends their watches, and stays Ready", async () => {
    const kubeconfig = await kubeconfigOf(platform, name);
    const watch = await tenantClient(kubeconfig).watch(configMaps);
    const { endpoint, directEndpoint } = await update({ endpoint: { allowedCidrs: ["192.0.2.0/24"] } });
    expect(watch.ended).toBe(true);
    for (const server of [endpoint, directEndpoint]) {
      await expect(tenantClient(kubeconfig, { server }).send("GET", configMaps)).rejects.toThrow();
    }
    await update({ endpoint: { allowedCidrs: ["127.0.0.0/8", "192.0.2.0/24"] } });
    expect((await tenantClient(kubeconfig).send("GET", configMaps)).status).toBe(200);
  });
});

describe("settings", () => {
  it("are rolled back with the error if they cannot start, and applied once corrected, with no failed request", async () => {
    const kubeconfig = await kubeconfigOf(platform, name);
    const servers = await pidsOf(platform.home, id, "kube-apiserver");
    const traffic = startTraffic(() => kubeconfig);
    const spec = { extraArgs: { apiServer: ["--max-requests-inflight=-5"] } };
    const { generation } = await platform.api.clusters.update.mutate({ org, name, spec });
    const rolledBack = await untilRolledBack(platform, name, generation);
    expect(rolledBack.observedGeneration).toBe(generation - 1);
    expect(conditionOf(rolledBack, "SpecApplied")).toMatchObject({
      reason: "RolledBack",
      message: expect.stringContaining("max-requests-inflight"),
    });
    expect(await pidsOf(platform.home, id, "kube-apiserver")).toEqual(servers);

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
