import { eventually, kubectl, startPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { configMaps, filesOf, kubeconfigOf, org, spawnWorker, startTraffic, statusOf } from "./support.ts";

const name = "rotating";
let platform;
let id;

/** Runs workers that each die in the next stage, the last of them on entering `stage`. */
async function crashThrough(...effects) {
  await platform.stopWorkers();
  for (const [index, effect] of effects.entries()) {
    const worker = spawnWorker(platform, {
      dieAfter: effect,
      environment: { AIRFIELD_QUEUE_PREFIX: `crash-${Date.now()}-${index}` },
    });
    expect(await worker.died).toBe(effect);
  }
  platform.startWorker();
}

async function rotateWithCrashes(target, whileWaiting) {
  await platform.stopWorkers();
  await platform.api.clusters.rotate.mutate({ org, name, target });
  await crashThrough(
    "store the keys",
    "apply the rendering",
    "enter the stage switching",
    "apply the rendering",
    "enter the stage waiting",
  );
  expect((await platform.ready(name)).status.rotation).toMatchObject({ target, stage: "waiting", confirmed: false });
  await whileWaiting();
  await platform.stopWorkers();
  await platform.api.clusters.confirmRotation.mutate({ org, name });
  await crashThrough("enter the stage retiring", "apply the rendering");
  await eventually(async () => (await statusOf(platform, name)).rotation === null);
  await platform.ready(name);
  expect(new Set(filesOf(platform, id).files.map(({ mode }) => mode))).toEqual(new Set([0o600]));
}

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_LEASE_DURATION: "2s", AIRFIELD_ROTATION_PAUSE: "0s" } });
  ({ id } = await platform.api.clusters.create.mutate({ org, name }));
  await platform.ready(name);
});
afterAll(() => platform?.close());

it("rotates the CAs through crashes without refusing a client that follows", async () => {
  const old = await kubeconfigOf(platform, name);
  let current = old;
  const traffic = startTraffic(() => current);
  await rotateWithCrashes("ca", async () => {
    expect((await tenantClient(old).send("GET", configMaps)).status).toBe(200);
    current = await kubeconfigOf(platform, name);
  });
  expect((await traffic.stop()).failures).toEqual([]);
});

it("rotates the service-account key through crashes, then refuses a token of the old", async () => {
  const kubeconfig = await kubeconfigOf(platform, name);
  await kubectl(kubeconfig, ["create", "serviceaccount", "robot"]);
  await kubectl(kubeconfig, [
    "create",
    "clusterrolebinding",
    "robot",
    "--clusterrole=cluster-admin",
    "--serviceaccount=default:robot",
  ]);
  const newToken = async () => (await kubectl(kubeconfig, ["create", "token", "robot"])).stdout.trim();
  const old = await newToken();
  await eventually(async () => (await tenantClient(kubeconfig, { token: old }).send("GET", configMaps)).status === 200);
  let traffic = startTraffic(() => kubeconfig, { token: old });
  await rotateWithCrashes("service-account-key", async () => {
    const token = await newToken();
    expect((await traffic.stop()).failures).toEqual([]);
    traffic = startTraffic(() => kubeconfig, { token });
  });
  expect((await traffic.stop()).failures).toEqual([]);
  expect((await tenantClient(kubeconfig, { token: old }).send("GET", configMaps)).status).toBe(401);
});
