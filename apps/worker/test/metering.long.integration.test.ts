import { setTimeout as sleep } from "node:timers/promises";
import { probeIntervalSeconds } from "@airfield/domain";
import { connectSupervisor, down, startSupervisor } from "@airfield/local";
import { eventually, kubectl, startPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { openMeters, untilAsleep } from "./sleep/support.ts";
import { configMaps, kubeconfigOf, org } from "./support.ts";

const name = "shop";
const ref = { org, name };
/** Longer than a round of probes may be late. */
const longMs = 2200 * probeIntervalSeconds;
let platform, id, kubeconfig;

const outagesSince = async (time) =>
  (await platform.api.usage.get.query({ org })).outages.filter(({ to }) => to === null || Date.parse(to) > time);

async function untilProbed() {
  const now = new Date();
  await eventually(async () => (await platform.sql(`SELECT FROM "ProbeRound" WHERE at > $1`, [now])).length > 0);
}

async function untilServing() {
  await eventually(async () => {
    const client = tenantClient(kubeconfig);
    expect((await client.send("GET", configMaps).finally(() => client.close())).status).toBe(200);
  });
}

beforeAll(async () => {
  platform = await startPlatform();
  await platform.api.clusters.create.mutate(ref);
  ({ id } = await platform.ready(name));
  kubeconfig = await kubeconfigOf(platform, name);
});
afterAll(() => platform?.close());

it("bills the time in which only the worker was down", async () => {
  await untilProbed();
  const began = Date.now();
  await platform.stopWorkers();
  await sleep(longMs);
  platform.startWorker();
  await untilProbed();
  expect(await outagesSince(began)).toEqual([]);
});

it.each([
  {
    what: "the platform is taken down",
    async fail() {
      await platform.stopWorkers();
      await down(platform.home, () => {});
    },
    async mend() {
      await (await startSupervisor(platform.home)).start("router");
      platform.startWorker();
    },
  },
  {
    what: "the router is dead",
    fail: () => connectSupervisor(platform.home).stop("router"),
    mend: () => connectSupervisor(platform.home).start("router"),
  },
  { what: "the datastore is dead", fail: () => platform.etcd.stop(), mend: () => platform.etcd.start() },
])("leaves unbilled, as one outage, the time in which $what", async ({ fail, mend }) => {
  await untilProbed();
  const failing = Date.now();
  await fail();
  const failed = Date.now();
  await sleep(longMs);
  const mending = Date.now();
  await mend();
  await untilServing();
  await platform.ready(name);
  const mended = Date.now();
  await untilProbed();

  const outages = await outagesSince(failing);
  expect(outages).toMatchObject([{ clusterId: id, to: expect.any(String) }]);
  const [from, to] = [Date.parse(outages[0].from), Date.parse(outages[0].to)];
  expect([from <= failed, to >= mending]).toEqual([true, true]);
  expect(to - from).toBeLessThanOrEqual(mended - failing + probeIntervalSeconds * 1000);
});

it("wakes, gets Ready and is metered although its admin has closed the probe paths to everyone", async () => {
  for (const binding of ["system:public-info-viewer", "system:discovery"]) {
    const metadata = { annotations: { "rbac.authorization.kubernetes.io/autoupdate": "false" } };
    const patch = JSON.stringify({ metadata, subjects: [] });
    const patched = await kubectl(kubeconfig, ["patch", "clusterrolebinding", binding, "--type=merge", "-p", patch]);
    expect(patched).toMatchObject({ code: 0 });
  }
  await platform.api.clusters.sleep.mutate(ref);
  await untilAsleep(platform, name);
  await platform.api.clusters.wake.mutate(ref);
  await eventually(async () => expect(await openMeters(platform, id)).toContain("controlPlane"));
  await platform.ready(name);
  const anonymous = ["auth", "can-i", "get", "/readyz", "--as=system:anonymous"];
  expect((await kubectl(kubeconfig, anonymous)).stdout).not.toContain("yes");
});
