import { once } from "node:events";
import { createServer, get } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { internalHostname } from "@airfield/domain";
import { createAuthority } from "@airfield/pki";
import { eventually, freePort, removeFolder, scratchFolder } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { startSupervisor } from "../src/home/supervision.ts";
import { type RouterLayout, routerReadiness, routerStaticConfig } from "../src/router/index.ts";
import { checkRoute, routeFile, routeLoadedProbes, routeMark } from "../src/router/route.ts";
import type { SupervisorClient } from "../src/supervisor/index.ts";
import { toolBinary } from "../src/toolchain/index.ts";

const dir = scratchFolder("router");
// It also ends any client here that stalls between connecting and its first bytes.
const readTimeoutMs = 5000;
let supervisor: SupervisorClient;
let layout: RouterLayout;
let port: number;
let published = 0;

beforeAll(async () => {
  supervisor = await startSupervisor(dir);
  port = await freePort();
  layout = {
    address: "127.0.0.1",
    sharedPort: await freePort(),
    clusterPorts: { first: port, count: 1 },
    internal: { host: "127.0.0.1", port: await freePort() },
    routesDir: join(dir, "routes"),
  };
  const content = routerStaticConfig(layout).replaceAll("readTimeout: 30s", `readTimeout: ${readTimeoutMs}ms`);
  expect(content).toContain(`${readTimeoutMs}ms`);
  const config = { path: join(dir, "traefik.yaml"), content };
  const args = [`--configFile=${config.path}`];
  const processes = [{ name: "router", command: toolBinary("traefik"), args, readiness: routerReadiness(layout) }];
  await supervisor.declare({ name: "router", folders: [{ path: layout.routesDir }], files: [config], processes });
  await supervisor.whenReady("router", 60_000);
});

afterAll(async () => {
  await supervisor?.shutdown();
  removeFolder(dir);
});

async function startBackend(name) {
  const { certificate, privateKey } = await createAuthority({
    commonName: name,
    lifetimeSeconds: 600,
    now: new Date(),
  });
  const server = createServer({ cert: certificate, key: privateKey }, async (request, response) => {
    if (request.url === "/silent") await sleep(2 * readTimeoutMs);
    response.end(name);
  });
  // Reserved, since one backend closes and listens again.
  await once(server.listen(await freePort(), "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { server, at: { host: "127.0.0.1", port: server.address().port } };
}

/** The name of the backend that answers, or "nobody". */
function answerer(options) {
  return new Promise((resolve) => {
    get({ host: "127.0.0.1", agent: false, rejectUnauthorized: false, ...options }, async (response) => {
      const text = (await response.toArray()).join("");
      resolve(response.statusCode === 200 ? text : "nobody");
    }).on("error", () => resolve("nobody"));
  });
}

/** Returns as soon as the route's own probes pass, so every check after it also tests them. */
async function publish(fields) {
  const route = { clusterId: "one", port, hostnames: [], allowedCidrs: [], ...fields };
  const mark = routeMark(route, undefined, ++published);
  const confirmation = routeLoadedProbes(layout, route, mark);
  await supervisor.declare({ name: "routes", files: [routeFile(layout, route, mark)], confirmation });
  await eventually(async () => (await supervisor.status("routes")).confirmed, { intervalMs: 5 });
}

const byName = (servername, more) => answerer({ port: layout.sharedPort, servername, ...more });
const internally = (clusterId) => answerer({ port: layout.internal.port, servername: internalHostname(clusterId) });

it("routes the cluster's port by any or no name, and the shared port by exact names only", async () => {
  const { at } = await startBackend("a");
  await publish({ servers: [at], hostnames: ["a.example.test", "old.example.test"] });
  const reaching = [answerer({ port }), answerer({ port, servername: "any.test" }), internally("one")];
  expect(await Promise.all([...reaching, byName("a.example.test"), byName("old.example.test")])).toEqual([..."aaaaa"]);
  const others = [byName("x.a.example.test"), byName(""), byName(internalHostname("one")), internally("two")];
  expect(await Promise.all(others)).toEqual(Array(4).fill("nobody"));

  await publish({ servers: [at], hostnames: ["a.example.test"] });
  expect(await byName("old.example.test")).toBe("nobody");
});

it("applies the allow-list to the cluster's port and names, but not to the internal port", async () => {
  const { at } = await startBackend("a");
  await publish({ servers: [at], hostnames: ["a.example.test"], allowedCidrs: ["127.0.0.2/32", "2001:db8::/32"] });
  const allowed = { localAddress: "127.0.0.2" };
  expect([await answerer({ port }), await byName("a.example.test")]).toEqual(["nobody", "nobody"]);
  expect([await answerer({ port, ...allowed }), await byName("a.example.test", allowed)]).toEqual(["a", "a"]);
  expect(await internally("one")).toBe("a");
});

it("keeps a connection that is silent for longer than the read timeout, across a route change", async () => {
  const [a, b] = [await startBackend("a"), await startBackend("b")];
  await publish({ servers: [a.at] });
  const silent = answerer({ port, path: "/silent" });
  await once(a.server, "request");
  await publish({ servers: [b.at] });
  expect([await answerer({ port }), await silent]).toEqual(["b", "a"]);
});

it("stops sending clients to a dead replica, and takes it back, with no change of route", async () => {
  const [a, b] = [await startBackend("a"), await startBackend("b")];
  await publish({ servers: [a.at, b.at], hostnames: ["a.example.test"] });
  const everyWayIn = () => [answerer({ port }), byName("a.example.test"), internally("one")];
  const answerers = async () => [...new Set(await Promise.all([1, 2, 3, 4].flatMap(everyWayIn)))].sort();
  a.server.close();
  await eventually(async () => expect(await answerers()).toEqual(["b"]));
  a.server.listen(a.at.port, a.at.host);
  await eventually(async () => expect(await answerers()).toEqual(["a", "b"]));
});

it("forgets the last route when its file goes", async () => {
  await publish({ servers: [(await startBackend("a")).at] });
  await supervisor.declare({ name: "routes" });
  await eventually(async () => expect(await answerer({ port })).toBe("nobody"));
});

it("keeps a route's mark while the route stays, and gives a new one to a route that comes back", () => {
  const open = { clusterId: "one", port, hostnames: [], allowedCidrs: [], servers: [] };
  const first = routeMark(open, undefined, 1);
  expect(routeMark(open, first, 2)).toBe(first);
  const between = routeMark({ ...open, allowedCidrs: ["192.0.2.0/24"] }, first, 2);
  expect(new Set([first, between, routeMark(open, between, 3)]).size).toBe(3);
});

it("brackets IPv6 addresses once", () => {
  expect(routerStaticConfig({ ...layout, address: "::1" })).toContain(`"[::1]:${port}"`);
});

it.each([
  ["route.port", { port: 1 }],
  ...["*", "*.example.test", "a`) || HostSNI(`b", "{{ env `HOME` }}", "", "a\n", "A.test"].map((name) => [
    "route.hostnames[0]",
    { hostnames: [name] },
  ]),
  ...["10.0.0.0", "10.0.0.0/33", "fe80::1%lo/64", "{{.}}/8"].map((cidr) => [
    "route.allowedCidrs[0]",
    { allowedCidrs: [cidr] },
  ]),
])("refuses a %s that could disturb other routes: %j", (field, fields) => {
  expect(() => checkRoute(layout, { port, hostnames: [], allowedCidrs: [], ...fields })).toThrow(field);
});
