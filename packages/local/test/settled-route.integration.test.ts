import { once } from "node:events";
import { createServer, get } from "node:https";
import { newId } from "@airfield/domain";
import { createAuthority } from "@airfield/pki";
import { startRuntime } from "@airfield/testkit";
import { converge } from "@airfield/testkit/runtime-contract";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { startCurrentSupervisor } from "../src/home/supervision.ts";

const waker = createServer((_request, response) => response.end("waker"));
const elsewhere = ["192.0.2.0/24"];
let local;
let capacity;
let clusters = 0;

beforeAll(async () => {
  local = await startRuntime();
  capacity = await local.runtime.capacity();
  const pair = await createAuthority({ commonName: "waker", lifetimeSeconds: 600, now: new Date() });
  waker.setSecureContext({ cert: pair.certificate, key: pair.privateKey });
  await once(waker.listen(0, "127.0.0.1"), "listening");
});

afterAll(async () => {
  waker.close();
  await local?.close();
});

function answerer(port, servername) {
  return new Promise((resolve) => {
    get({ host: capacity.address, port, servername, agent: false, rejectUnauthorized: false }, async (response) => {
      const text = (await response.toArray()).join("");
      resolve(response.statusCode === 200 ? text : "the router");
    }).on("error", () => resolve("nobody"));
  });
}

function sleepingCluster() {
  const clusterId = newId("c");
  const hostname = `${clusterId}.example.test`;
  const port = capacity.clusterPorts.first + clusters++;
  const route = { port, hostnames: [hostname], waker: { addresses: ["127.0.0.1"], port: waker.address().port } };
  return {
    rendering: (allowedCidrs = []) => ({
      clusterId,
      files: [],
      processes: [],
      route: { ...route, allowedCidrs },
      hash: `for ${allowedCidrs}`,
    }),
    answerers: () => Promise.all([answerer(port), answerer(capacity.sharedPort, hostname)]),
  };
}

it("sends the very first client to the waker once a cluster without processes is settled", async () => {
  const { rendering, answerers } = sleepingCluster();
  await converge(local.runtime, rendering(), 1);
  expect(await answerers()).toEqual(["waker", "waker"]);
});

it("has each change of the allow-list in effect on both ports once it is settled", async () => {
  const { rendering, answerers } = sleepingCluster();
  for (let round = 0; round < 5; round += 1) {
    await converge(local.runtime, rendering(elsewhere), 1);
    expect(await answerers()).toEqual(["nobody", "nobody"]);
    await converge(local.runtime, rendering(["127.0.0.0/8"]), 1);
    expect(await answerers()).toEqual(["waker", "waker"]);
  }
});

it("is not settled while the router is stopped, and settles when it is back", async () => {
  const { rendering, answerers } = sleepingCluster();
  await local.supervisor.stop("router");
  onTestFinished(() => local.supervisor.start("router"));
  expect(await local.runtime.apply(rendering(), 1)).toMatchObject({ settled: false, applyNeeded: false });
  await local.supervisor.start("router");
  await converge(local.runtime, rendering(), 1);
  expect(await answerers()).toEqual(["waker", "waker"]);
});

it("replaces a supervisor that other code started, once, and keeps the router and its routes", async () => {
  const { rendering, answerers } = sleepingCluster();
  await converge(local.runtime, rendering(), 1);
  const routerPid = async () => (await local.supervisor.status("router")).processes[0].pid;
  const [router, outdated] = [await routerPid(), await local.supervisor.pid()];
  const current = await (await startCurrentSupervisor(local.home)).pid();
  expect(current).not.toBe(outdated);
  expect(await (await startCurrentSupervisor(local.home)).pid()).toBe(current);
  expect(await routerPid()).toBe(router);
  expect(await local.runtime.observe(rendering().clusterId)).toMatchObject({ settled: true });
  expect(await answerers()).toEqual(["waker", "waker"]);
});
