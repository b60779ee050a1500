import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import type { Runtime } from "@airfield/domain";
import { eventually, kubectl } from "@airfield/testkit";
import {
  ask,
  componentOf,
  converge,
  createTenant,
  type Tenant,
  withArgument,
} from "@airfield/testkit/runtime-contract";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { openHome, routerLayout } from "../src/home/home.ts";
import { homePath } from "../src/home/layout.ts";
import { startSupervisor } from "../src/home/supervision.ts";
import { routePath } from "../src/router/route.ts";
import { type ClusterSite, clusterSite } from "../src/runtime/cluster-site.ts";
import { type LocalRuntimeFixture, startLocalRuntime } from "./runtime-fixture.ts";

let local: LocalRuntimeFixture;
let runtime: Runtime;
let tenant: Tenant;
let site: ClusterSite;

beforeAll(async () => {
  local = await startLocalRuntime();
  runtime = local.runtime;
  tenant = await createTenant(await runtime.capacity(), local.etcd.connection);
  site = clusterSite(homePath(local.home, "clusters"), tenant.id);
  await converge(runtime, tenant.bundle(), 1);
});

afterAll(() => local?.close());

const revised = (bundle) => ({
  ...bundle,
  processes: bundle.processes.map((each) => ({ ...each, revision: "next" })),
  hash: `${bundle.hash}-next`,
});
const processes = async () => (await local.supervisor.status(site.group)).processes;
const pids = async () => (await processes()).map(({ pid }) => pid);
const observed = async (component) => componentOf(await runtime.observe(tenant.id), component);

it("writes nothing when a settled cluster is observed or applied again", async () => {
  // The supervisor makes one note of its own, by way of a draft, once a process has stayed ready.
  const ownNote = /groups\/[^/]+(\/activity\.json|\/\.activity\.json\.draft)?$/;
  const snapshot = () =>
    readdirSync(local.home, { recursive: true })
      .filter((path) => !path.endsWith(".log") && !path.includes("/state") && !ownNote.test(path))
      .map((path) => [path, statSync(join(local.home, path)).ctimeMs]);
  const before = snapshot();
  await runtime.observe(tenant.id);
  await runtime.apply(tenant.bundle(), 1);
  expect(snapshot()).toEqual(before);
});

it.each([
  ["a deleted key", () => rmSync(join(site.filesDir, "api-server.pem"))],
  ["a key that others can read", () => chmodSync(join(site.filesDir, "api-server.pem"), 0o644)],
  ["a folder that others can enter", () => chmodSync(site.filesDir, 0o755)],
  ["a deleted route", () => rmSync(routePath(routerLayout(openHome(local.home)), tenant.id))],
  ["an altered route", () => writeFileSync(routePath(routerLayout(openHome(local.home)), tenant.id), "{{")],
])("notices %s, and repairs it with no restart", async (_, damage) => {
  const before = await pids();
  damage();
  expect(await runtime.observe(tenant.id)).toMatchObject({ applyNeeded: true, settled: false });
  await converge(runtime, tenant.bundle(), 1);
  await eventually(async () => expect((await ask(tenant, {})).status).toBe(200));
  const modes = readdirSync(site.filesDir).map((name) => statSync(join(site.filesDir, name)).mode & 0o777);
  expect([statSync(site.filesDir).mode & 0o777, ...new Set(modes)]).toEqual([0o700, 0o600]);
  expect(await pids()).toEqual(before);
});

it("refuses a bundle with another cluster's port or hostname, or a file outside its folder, and keeps nothing", async () => {
  const other = await createTenant(await runtime.capacity(), local.etcd.connection, 1);
  const hostnames = [tenant.hostname];
  await converge(runtime, tenant.bundle({}, { hostnames }), 1);
  const { port } = tenant.endpoint;
  await expect(runtime.apply(other.bundle({}, { port }), 1)).rejects.toThrow(`port ${port} is still held`);
  await expect(runtime.apply(other.bundle({}, { hostnames }), 1)).rejects.toThrow(`${tenant.hostname} is still held`);
  const files = [{ name: "../outside", content: "" }];
  await expect(runtime.apply({ ...other.bundle(), files }, 1)).rejects.toThrow("files[0].name");
  await expect(runtime.remove("../outside", 1)).rejects.toThrow("clusterId");
  expect(await local.leftovers(other.id)).toEqual([]);
});

it("keeps the old API server and its files until the router has loaded the route to the new one", async () => {
  const extra = { name: "only-the-old-one", content: "" };
  const first = tenant.bundle();
  await converge(runtime, { ...first, files: [...first.files, extra], hash: "with a file" }, 1);
  const [old] = await local.instances(tenant.id, "apiServer");
  const next = revised(first);
  const [router] = (await local.supervisor.status("router")).processes;

  process.kill(router.pid, "SIGSTOP");
  try {
    await converge(runtime, next, 1, (seen) => componentOf(seen, "apiServer").ready === 2);
    await runtime.apply(next, 1);
    expect(componentOf(await runtime.apply(next, 1), "apiServer").ready).toBe(2);
    expect(existsSync(join(site.filesDir, extra.name))).toBe(true);
  } finally {
    process.kill(router.pid, "SIGCONT");
  }
  await converge(runtime, next, 1);
  expect(await local.instances(tenant.id, "apiServer")).not.toContain(old);
  expect(existsSync(join(site.filesDir, extra.name))).toBe(false);
});

it("moves an API server whose port was taken while it was stopped", async () => {
  const { host, port } = (await processes()).find(({ name }) => name.startsWith("apiServer")).declaration.readiness;
  await local.supervisor.stop(site.group);
  const squatter = createServer((socket) => socket.destroy());
  onTestFinished(() => void squatter.close());
  await once(squatter.listen(port, host), "listening");
  await local.supervisor.start(site.group);
  await converge(runtime, revised(tenant.bundle()), 1, (seen) => {
    expect(componentOf(seen, "apiServer").crash?.cannotStart).not.toBe(true);
    return seen.settled;
  });
  expect((await ask(tenant, {})).status).toBe(200);
});

it("reports an API server as not ready while etcd is down, shuts down, and comes back with its data", async () => {
  expect(await kubectl(tenant.kubeconfig, ["create", "namespace", "kept"])).toMatchObject({ code: 0 });
  await local.etcd.stop();
  await eventually(async () => expect(await observed("apiServer")).toMatchObject({ ready: 0, restarts: 0 }));
  await local.supervisor.shutdown();
  expect(await local.instances(tenant.id, "apiServer")).toEqual([]);

  await local.etcd.start();
  await (await startSupervisor(local.home)).start("router");
  await eventually(async () => (await runtime.observe(tenant.id)).settled);
  expect((await ask(tenant, { path: "/api/v1/namespaces/kept" })).status).toBe(200);
});

it("still changes routes and restarts components after the tenant has closed its probe paths", async () => {
  const routed = revised(tenant.bundle({}, { allowedCidrs: ["127.0.0.0/8"] }));
  const binding = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/system:public-info-viewer";
  expect((await ask(tenant, { method: "DELETE", path: binding })).status).toBe(200);
  await eventually(async () => expect((await ask(tenant, { cert: undefined, key: undefined })).status).toBe(403));
  const seen = await converge(runtime, withArgument(routed, "scheduler", "--v=1"), 1);
  expect(seen.components.map(({ ready }) => ready)).toEqual([1, 1, 1]);
});
