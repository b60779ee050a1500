import { eventually, processesOf, startPlatform, tenantClient } from "@airfield/testkit";
import { afterEach, beforeEach, expect, it } from "vitest";
import {
  conditionOf,
  configMaps,
  kubeconfigOf,
  org,
  spawnWorker,
  startTraffic,
  statusOf,
  untilRolledBack,
  versionsRunning,
} from "./support.ts";

const name = "shop";
const ref = { org, name };
let platform;

beforeEach(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_LEASE_DURATION: "4s" } });
});
afterEach(() => platform?.close());

async function clusterAt(version) {
  const { id } = await platform.api.clusters.create.mutate({ ...ref, spec: { version } });
  await platform.ready(name);
  const kubeconfig = await kubeconfigOf(platform, name);
  return { id, kubeconfig, client: tenantClient(kubeconfig) };
}

it("needs force once a client has used a removed API, outlives its worker, and has its backup as the way back", async () => {
  const { id, kubeconfig, client } = await clusterAt("1.31");
  const spec = { version: "1.32" };
  expect((await platform.api.clusters.checkUpgrade.query(ref)).obstacles).toEqual([]);
  expect((await client.send("GET", "/apis/flowcontrol.apiserver.k8s.io/v1beta3/flowschemas")).status).toBe(200);
  await expect(platform.api.clusters.update.mutate({ ...ref, spec })).rejects.toThrow(
    "flowcontrol.apiserver.k8s.io/v1beta3 flowschemas is removed in 1.32",
  );

  const traffic = startTraffic(() => kubeconfig);
  await platform.stopWorkers();
  const doomed = spawnWorker(platform, { dieAfter: "apply the rendering" });
  await eventually(
    async () => (await platform.api.clusters.checkUpgrade.query(ref)).obstacles[0].reason === "RemovedApiInUse",
  );
  await platform.api.clusters.update.mutate({ ...ref, spec, force: true });
  await doomed.died;
  platform.startWorker();
  expect((await platform.ready(name)).status).toMatchObject({ version: "1.32.3", upgrade: null });
  expect((await traffic.stop()).failures).toEqual([]);

  const [backup] = (await platform.api.backups.list.query({ org, cluster: name })).items;
  expect(backup).toMatchObject({ kind: "upgrade", version: "1.31.4" });
  expect((await client.send("POST", configMaps, { metadata: { name: "later" } })).status).toBe(201);
  await platform.api.backups.restore.mutate({ ...ref, backupId: backup.id, useBackupVersion: true });
  await eventually(async () => (await statusOf(platform, name)).transfer.finishedAt !== null);
  expect(await platform.ready(name)).toMatchObject({
    spec: { version: "1.31.4" },
    status: { version: "1.31.4", transfer: { phase: "succeeded" } },
  });
  expect(await versionsRunning(platform, id)).toEqual(Array(3).fill("1.31.4"));
  expect((await client.send("GET", `${configMaps}/later`)).status).toBe(404);
});

it("keeps a version that has served, and takes back only the scheduler's bad flag that came with it", async () => {
  const { id, client } = await clusterAt("1.33");
  const flag = "--tls-min-version=nope";
  const spec = { version: "1.34", extraArgs: { scheduler: [flag] } };
  const { generation } = await platform.api.clusters.update.mutate({ ...ref, spec });
  const status = await untilRolledBack(platform, name, generation);

  expect(JSON.parse((await client.send("GET", "/version")).body).gitVersion).toBe("v1.34.3");
  expect(status).toMatchObject({ version: "1.34.3", upgrade: null });
  expect(conditionOf(status, "SpecApplied")).toMatchObject({
    reason: "RolledBack",
    message: expect.stringMatching(/nope.*in effect for spec\.extraArgs\.scheduler\. /),
  });
  expect(await versionsRunning(platform, id)).toEqual(Array(3).fill("1.34.3"));
  const [scheduler] = await processesOf(platform.home, id, "kube-scheduler");
  expect(scheduler.declaration.args).not.toContain(flag);
  const backup = await platform.api.backups.create.mutate(ref);
  await eventually(async () =>
    expect(await platform.api.backups.get.query({ org, id: backup.id })).toMatchObject({
      state: "completed",
      version: "1.34.3",
    }),
  );
});
