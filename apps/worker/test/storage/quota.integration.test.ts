import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { mebibyte } from "@airfield/domain";
import { eventually, kubectl, pidsOf, startPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { conditionOf, configMaps, eventsOf, kubeconfigOf, org, startTraffic, statusOf } from "../support.ts";

const name = "greedy";
const limit = 12 * mebibyte;
const refusal = "reached its storage quota";
let platform;
let id;
let admin;
let robot;
let neighbour;
let pids;

const storage = () => platform.api.clusters.storage.query({ org, name });
const filled = (metadata, size = 250_000) => ({ metadata, data: { text: randomBytes(size / 2).toString("hex") } });
const create = (client) => client.send("POST", configMaps, filled({ generateName: "small-" }, 2));
const rewrite = (client) => client.send("PUT", `${configMaps}/one`, filled({ name: "one" }, 900_000));

async function succeeds(request) {
  const { status, body } = await request;
  expect(status, body).toBeLessThan(300);
  return JSON.parse(body);
}

async function untilRefused(write) {
  const deadline = Date.now() + 150_000;
  for (let writes = 0; writes < 2000 && Date.now() < deadline; writes++) {
    const { status, body } = await write();
    if (status >= 300) return expect(body).toContain(refusal);
  }
  throw new Error(`It was never refused: ${JSON.stringify(await storage())}`);
}

async function compact() {
  const { header } = JSON.parse((await platform.etcd.etcdctl(["get", "none", "-w", "json"])).stdout);
  expect((await platform.etcd.etcdctl(["compact", String(header.revision)])).code).toBe(0);
}

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_CLUSTER_STORAGE_LIMIT: "12MiB" } });
  ({ id } = await platform.api.clusters.create.mutate({ org, name }));
  await platform.api.clusters.create.mutate({ org, name: "neighbour" });
  await Promise.all([platform.ready(name), platform.ready("neighbour")]);
  const [kubeconfig, other] = await Promise.all([kubeconfigOf(platform, name), kubeconfigOf(platform, "neighbour")]);
  admin = tenantClient(kubeconfig, { keepAlive: true });
  const accounts = "/api/v1/namespaces/default/serviceaccounts";
  await succeeds(admin.send("POST", accounts, { metadata: { name: "robot" } }));
  await succeeds(
    admin.send("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", {
      metadata: { name: "robot" },
      roleRef: { kind: "ClusterRole", name: "cluster-admin" },
      subjects: [{ kind: "ServiceAccount", namespace: "default", name: "robot" }],
    }),
  );
  const { token } = (await succeeds(admin.send("POST", `${accounts}/robot/token`, { spec: {} }))).status;
  robot = tenantClient(kubeconfig, { token, keepAlive: true });
  await succeeds(admin.send("POST", "/api/v1/namespaces", { metadata: { name: "bulk" } }));
  await succeeds(admin.send("POST", configMaps, { metadata: { name: "one" } }));
  await succeeds(admin.send("POST", configMaps, { metadata: { name: "held", finalizers: ["example.test/hold"] } }));
  pids = await pidsOf(platform.home, id);
  neighbour = startTraffic(() => other, { keepAlive: true });
});
afterAll(async () => {
  await neighbour?.stop();
  for (const client of [admin, robot]) client?.close();
  await platform?.close();
});

it("stops a tenant that writes without end at its quota, and says why", async () => {
  const size = 250_000;
  let written = 0;
  await untilRefused(async () => {
    // Once deleted, all of it counts as history, so a late refusal must not let it reach that limit too.
    if (written > 2 * limit) await sleep(500);
    written += size;
    return admin.send("POST", "/api/v1/namespaces/bulk/configmaps", filled({ generateName: "big-" }, size));
  });
  expect(await storage()).toMatchObject({ state: "full", cause: "cluster", limits: { clusterBytes: limit } });
  expect((await storage()).bytes).toBeGreaterThanOrEqual(limit);
  expect((await rewrite(admin)).body).toContain(refusal);
  expect((await create(robot)).body).toContain(refusal);
  await eventually(async () => {
    const status = await statusOf(platform, name);
    expect(conditionOf(status, "WithinStorageQuota")).toMatchObject({ status: "False", reason: "QuotaReached" });
    expect(status.phase).toBe("Ready");
  });
  expect(await eventsOf(platform, id, "cluster.storage_full")).toHaveLength(1);
});

it("still takes deletes, finalizer removals, tokens and a node's reports", async () => {
  await succeeds(admin.send("DELETE", `${configMaps}/held`));
  const held = await succeeds(robot.send("GET", `${configMaps}/held`));
  await succeeds(robot.send("PUT", `${configMaps}/held`, { ...held, metadata: { ...held.metadata, finalizers: [] } }));
  expect((await admin.send("GET", `${configMaps}/held`)).status).toBe(404);
  await succeeds(admin.send("POST", "/api/v1/namespaces/default/serviceaccounts/robot/token", { spec: {} }));
  const asNode = ["--as=system:node:one", "--as-group=system:nodes", "create", "-f", "-"];
  const stdin = JSON.stringify({ apiVersion: "v1", kind: "Node", metadata: { name: "one" } });
  const joined = await kubectl(await kubeconfigOf(platform, name), [...asNode, "--validate=false"], { stdin });
  expect(joined.code, joined.stderr).toBe(0);
});

it("lifts the refusal by itself once a namespace is deleted", async () => {
  await succeeds(admin.send("DELETE", "/api/v1/namespaces/bulk"));
  await eventually(() => succeeds(create(admin)));
  await eventually(async () => expect((await storage()).bytes).toBeLessThan(2 * mebibyte));
  expect((await storage()).state).toBe("ok");
  expect(await eventsOf(platform, id, "cluster.storage_available")).toHaveLength(1);
});

it("stops the rewriting of one key, also by those who may still update, until etcd compacts", async () => {
  await untilRefused(() => rewrite(admin));
  expect(await storage()).toMatchObject({ state: "full", cause: "history" });
  await platform.stopWorkers();
  expect((await create(admin)).body).toContain(refusal);
  // The next worker goes on from what the last one counted. The refusal is backdated past its first seconds.
  await platform.sql(`UPDATE "ClusterStorage" SET "refusedSince" = "refusedSince" - interval '1 minute'`);
  platform.startWorker();
  await untilRefused(() => rewrite(robot));
  expect(await storage()).toMatchObject({ state: "blocked", cause: "history" });
  const leaseRenewalBy = async (user) => {
    const resourceAttributes = { verb: "update", group: "coordination.k8s.io", resource: "leases" };
    const spec = { user, resourceAttributes: { ...resourceAttributes, namespace: "kube-system", name: user.slice(7) } };
    return (await succeeds(admin.send("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec }))).status;
  };
  expect(await leaseRenewalBy("system:kube-controller-manager")).toMatchObject({ allowed: true });
  expect(await leaseRenewalBy("system:kube-scheduler")).toMatchObject({ allowed: true });
  expect(await leaseRenewalBy("system:somebody")).toMatchObject({ evaluationError: expect.stringContaining(refusal) });
  await succeeds(admin.send("DELETE", `${configMaps}/one`));
  await eventually(() => compact().then(() => succeeds(create(admin))), { intervalMs: 1000 });
});

it("follows the organisation's plan", async () => {
  const { failures, requests } = await neighbour.stop();
  expect(failures, "the neighbour kept writing").toEqual([]);
  expect(requests).toBeGreaterThan(20);
  await platform.api.admin.plans.create.mutate({ name: "tiny", limits: { storageBytes: 1000 } });
  await platform.api.admin.orgs.setPlan.mutate({ org, plan: "tiny" });
  await eventually(async () => expect((await create(admin)).body).toContain(refusal));
  expect(await storage()).toMatchObject({ state: "full", cause: "plan" });
  await platform.api.admin.orgs.setPlan.mutate({ org, plan: null });
  await eventually(() => succeeds(create(admin)));
  expect(await pidsOf(platform.home, id), "nothing was restarted").toEqual(pids);
});
