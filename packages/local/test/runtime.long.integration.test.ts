import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { eventually, kubectl } from "@airfield/testkit";
import { ask, componentOf, converge, withArgument } from "@airfield/testkit/runtime-contract";
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished } from "vitest";
import { startSupervisor } from "../src/home/supervision.ts";
import { startLocalTenant } from "./runtime-fixture.ts";

let local, runtime, tenant, site;
let revision = 0;

beforeAll(async () => {
  ({ local, runtime, tenant, site } = await startLocalTenant());
});

beforeEach(async () => void (await converge(runtime, rendering(), 1)));

afterAll(() => local?.close());

function rendering(route = {}) {
  const rendered = tenant.rendering({}, route);
  const processes = rendered.processes.map((each) => ({ ...each, revision: `r${revision}` }));
  return { ...rendered, processes, hash: `${rendered.hash}-${revision}` };
}

const processes = async () => (await local.supervisor.status(site.group)).processes;
const observed = async (component) => componentOf(await runtime.observe(tenant.id), component);

it("keeps the old API server and its files until the router has loaded the route to the new one", async () => {
  const extra = { name: "only-the-old-one", content: "" };
  const first = rendering();
  await converge(runtime, { ...first, files: [...first.files, extra], hash: "with a file" }, 1);
  const [old] = await local.instances(tenant.id, "apiServer");
  revision += 1;
  const next = rendering();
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
  await converge(runtime, rendering(), 1, (seen) => {
    expect(componentOf(seen, "apiServer").crash?.cannotStart).not.toBe(true);
    return seen.settled;
  });
  expect((await ask(tenant, {})).status).toBe(200);
});

it("reports an API server as not ready while etcd is down, shuts down, and comes back with its data", async () => {
  expect(await kubectl(tenant.kubeconfig, ["create", "namespace", "kept"])).toMatchObject({ code: 0 });
  const { restarts } = await observed("apiServer");
  await local.etcd.stop();
  await eventually(async () => expect(await observed("apiServer")).toMatchObject({ ready: 0, restarts }));
  await local.supervisor.shutdown();
  expect(await local.instances(tenant.id, "apiServer")).toEqual([]);

  await local.etcd.start();
  await (await startSupervisor(local.home)).start("router");
  await eventually(async () => (await runtime.observe(tenant.id)).settled);
  expect((await ask(tenant, { path: "/api/v1/namespaces/kept" })).status).toBe(200);
});

it("still changes routes and restarts components after the tenant has closed its probe paths", async () => {
  const routed = rendering({ allowedCidrs: ["127.0.0.0/8"] });
  const binding = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/system:public-info-viewer";
  expect((await ask(tenant, { method: "DELETE", path: binding })).status).toBe(200);
  await eventually(async () => expect((await ask(tenant, { cert: undefined, key: undefined })).status).toBe(403));
  const seen = await converge(runtime, withArgument(routed, "scheduler", "--v=1"), 1);
  expect(seen.components.map(({ ready }) => ready)).toEqual([1, 1, 1]);
});
