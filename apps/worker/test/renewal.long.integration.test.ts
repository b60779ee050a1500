import { setTimeout as sleep } from "node:timers/promises";
import { leafNames } from "@airfield/domain";
import { eventually, kubectl, pidsOf, servedCertificate, startPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { conditionOf, configMaps, eventsOf, filesOf, kubeconfigOf, org, startTraffic, statusOf } from "./support.ts";

const name = "brief";
let platform;
let id;

async function leaves() {
  return (await platform.api.clusters.certificates.query({ org, name })).items.filter(({ authority }) => !authority);
}

async function expectControllersToWork(kubeconfig, deployment) {
  const server = `--server=${(await statusOf(platform, name)).directEndpoint}`;
  await eventually(async () => {
    await kubectl(kubeconfig, [server, "create", "deployment", deployment, "--image=none"]);
    const { stdout } = await kubectl(kubeconfig, [
      server,
      "get",
      "pods",
      `-lapp=${deployment}`,
      "-o",
      "jsonpath={..reason}",
    ]);
    expect(stdout).toContain("Unschedulable");
  });
}

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_CERTIFICATE_LIFETIME: "30s" } });
  ({ id } = await platform.api.clusters.create.mutate({
    org,
    name,
    spec: { endpoint: { hostname: "old.example.test" } },
  }));
});
beforeEach(() => platform.ready(name));
afterAll(() => platform?.close());

it("fails no request across a hostname change and three renewals of every leaf", async () => {
  const kubeconfig = await kubeconfigOf(platform, name);
  const servers = await pidsOf(platform.home, id, "kube-apiserver");
  const clients = [startTraffic(() => kubeconfig), startTraffic(() => kubeconfig, { keepAlive: true })];
  const earlier = (await eventsOf(platform, id, "cluster.certificates_issued")).length;
  await platform.api.clusters.update.mutate({ org, name, spec: { endpoint: { hostname: "new.example.test" } } });
  await eventually(
    async () => {
      const events = (await eventsOf(platform, id, "cluster.certificates_issued")).slice(earlier);
      const renewed = events
        .filter(({ data }) => data.reason.includes("Two thirds"))
        .flatMap(({ data }) => data.certificates);
      return leafNames.every((leaf) => renewed.filter((other) => other === leaf).length >= 3);
    },
    { timeoutMs: 240_000, intervalMs: 500 },
  );
  for (const { failures, requests } of await Promise.all(clients.map((client) => client.stop()))) {
    expect(failures).toEqual([]);
    expect(requests).toBeGreaterThan(20);
  }
  expect(await pidsOf(platform.home, id, "kube-apiserver")).toEqual(servers);
  // The last renewal is being written about now, and a draft can be renamed between its listing and its stat.
  const { files } = await eventually(() => filesOf(platform, id));
  expect(new Set(files.map(({ mode }) => mode))).toEqual(new Set([0o600]));
  await expectControllersToWork(kubeconfig, "after-renewals");
});

it("renews while the datastore is away, and reconnects with the renewed client certificate", async () => {
  const kubeconfig = await kubeconfigOf(platform, name);
  const servers = await pidsOf(platform.home, id, "kube-apiserver");
  await platform.etcd.stop();
  const before = await leaves();
  await eventually(async () =>
    (await leaves()).every(({ fingerprint }) => before.every((old) => old.fingerprint !== fingerprint)),
  );
  await eventually(async () => conditionOf(await statusOf(platform, name), "DatastoreReady").status === "False");
  await platform.etcd.start();
  await eventually(
    async () =>
      (await tenantClient(kubeconfig).send("POST", configMaps, { metadata: { generateName: "x" } })).status === 201,
  );
  expect(await pidsOf(platform.home, id, "kube-apiserver")).toEqual(servers);
  await platform.ready(name);
});

it("recovers after the platform was off past expiry", async () => {
  const kubeconfig = await kubeconfigOf(platform, name);
  await platform.stopWorkers();
  await sleep(Math.max(...(await leaves()).map(({ notAfter }) => Date.parse(notAfter))) + 1000 - Date.now());
  await expect(tenantClient(kubeconfig).send("GET", configMaps)).rejects.toThrow(/expired/);

  platform.startWorker();
  const { directEndpoint } = await statusOf(platform, name);
  await eventually(async () => (await servedCertificate(directEndpoint)).validToDate > new Date());
  const reasons = (await eventsOf(platform, id, "cluster.certificates_issued")).map(({ data }) => data.reason);
  expect(reasons).toContain("It had expired.");
  await expectControllersToWork(kubeconfig, "after-expiry");
});
