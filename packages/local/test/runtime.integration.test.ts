import { chmodSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "@airfield/testkit";
import { ask, converge, createTenant } from "@airfield/testkit/runtime-contract";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { openHome, routerLayout } from "../src/home/home.ts";
import { routePath } from "../src/router/route.ts";
import { startLocalTenant } from "./runtime-fixture.ts";

let local, runtime, tenant, site;

beforeAll(async () => {
  ({ local, runtime, tenant, site } = await startLocalTenant());
});

beforeEach(async () => void (await converge(runtime, tenant.rendering(), 1)));

afterAll(() => local?.close());

const pids = async () => (await local.supervisor.status(site.group)).processes.map(({ pid }) => pid);

it("writes nothing when a settled cluster is observed or applied again", async () => {
  // The supervisor makes one note of its own, by way of a draft, once a process has stayed ready.
  const ownNote = /groups\/[^/]+(\/activity\.json|\/\.activity\.json\.draft)?$/;
  const snapshot = () =>
    readdirSync(local.home, { recursive: true })
      .filter((path) => !path.endsWith(".log") && !path.includes("/state") && !ownNote.test(path))
      .map((path) => [path, statSync(join(local.home, path)).ctimeMs]);
  const before = snapshot();
  await runtime.observe(tenant.id);
  await runtime.apply(tenant.rendering(), 1);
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
  await converge(runtime, tenant.rendering(), 1);
  await eventually(async () => expect((await ask(tenant, {})).status).toBe(200));
  const modes = readdirSync(site.filesDir).map((name) => statSync(join(site.filesDir, name)).mode & 0o777);
  expect([statSync(site.filesDir).mode & 0o777, ...new Set(modes)]).toEqual([0o700, 0o600]);
  expect(await pids()).toEqual(before);
});

it("refuses a rendering with another cluster's port or hostname, or a file outside its folder, and keeps nothing", async () => {
  const other = await createTenant(await runtime.capacity(), local.etcd.connection, 1);
  const hostnames = [tenant.hostname];
  await converge(runtime, tenant.rendering({}, { hostnames }), 1);
  const { port } = tenant.endpoint;
  await expect(runtime.apply(other.rendering({}, { port }), 1)).rejects.toThrow(`port ${port} is still held`);
  await expect(runtime.apply(other.rendering({}, { hostnames }), 1)).rejects.toThrow(
    `${tenant.hostname} is still held`,
  );
  const files = [{ name: "../outside", content: "" }];
  await expect(runtime.apply({ ...other.rendering(), files }, 1)).rejects.toThrow("files[0].name");
  await expect(runtime.remove("../outside", 1)).rejects.toThrow("clusterId");
  expect(await local.leftovers(other.id)).toEqual([]);
});
