import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { mebibyte } from "@airfield/domain";
import { createAuthority, issueCertificate } from "@airfield/pki";
import { eventually, pidsOf, startEtcd, startPlatform, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { configMaps, eventsOf, kubeconfigOf, org, spawnWorker, statusOf } from "../support.ts";
import { create, name, refusal, succeeds } from "./greedy.ts";

let platform, id, owner, master;
const storage = () => platform.api.clusters.storage.query({ org, name });

beforeAll(async () => {
  platform = await startPlatform();
  const validity = { lifetimeSeconds: 400 * 86_400, now: new Date() };
  const signer = await createAuthority({ commonName: "The tenant's own", ...validity });
  ({ id } = await platform.api.clusters.create.mutate({ org, name, certificateAuthority: signer }));
  await platform.ready(name);
  const profile = { commonName: "me", organizations: ["system:masters"], usages: ["client"], names: [], ...validity };
  const { certificate: cert, privateKey: key } = await issueCertificate({ profile, signer, now: validity.now });
  const kubeconfig = await kubeconfigOf(platform, name);
  owner = tenantClient(kubeconfig, { keepAlive: true });
  master = tenantClient(kubeconfig, { cert, key, keepAlive: true });
});
afterAll(() => {
  for (const client of [owner, master]) client?.close();
  return platform?.close();
});

it("holds the quota against a certificate in system:masters, and lets the owner delete the way out", {
  timeout: 240_000,
}, async () => {
  await platform.api.admin.plans.create.mutate({ name: "small", limits: { storageBytes: 8 * mebibyte } });
  await platform.api.admin.orgs.setPlan.mutate({ org, plan: "small" });
  const pids = await pidsOf(platform.home, id);
  await succeeds(owner.send("POST", "/api/v1/namespaces", { metadata: { name: "bulk" } }));
  const size = 250_000;
  let [accepted, status] = [0, 0];
  while (accepted < 80_000_000 && status !== 401) {
    const big = { metadata: { generateName: "big-" }, data: { text: randomBytes(size / 2).toString("hex") } };
    ({ status } = await master.send("POST", "/api/v1/namespaces/bulk/configmaps", big));
    if (status === 201) accepted += size;
    // The bound below leaves each of the three pauses about a second to take effect.
    await sleep(40);
  }
  expect(accepted).toBeLessThan(48 * mebibyte);
  expect(await storage()).toMatchObject({ state: "locked", cause: "plan" });
  expect(await eventsOf(platform, id, "cluster.storage_locked")).toHaveLength(1);
  expect((await create(owner)).body).toContain(refusal);

  // The controller manager empties the namespace, so it must still get in.
  await eventually(() => succeeds(owner.send("DELETE", "/api/v1/namespaces/bulk")));
  await eventually(async () => expect((await storage()).state).toMatch(/^(ok|warning)$/));
  for (const client of [owner, master]) await eventually(() => succeeds(create(client)));
  await platform.ready(name);
  expect(await pidsOf(platform.home, id)).toEqual(pids);
});

it("holds a move's pause against it", { timeout: 240_000 }, async () => {
  const etcd = await startEtcd();
  onTestFinished(etcd.close);
  await platform.api.admin.datastores.add.mutate({ name: "other", ...etcd.connection });
  await succeeds(master.send("POST", configMaps, { metadata: { name: "kept" } }));
  await platform.stopWorkers();
  await platform.api.admin.moves.start.mutate({ cluster: id, to: "other" });
  expect(await spawnWorker(platform, { dieAfter: "^freeze the placement$" }).died).toBe("freeze the placement");
  for (const answer of [await create(master), await master.send("DELETE", `${configMaps}/kept`)]) {
    expect(answer.body).toContain("permission denied");
  }
  platform.startWorker();
  await eventually(async () => expect((await statusOf(platform, name)).transfer.phase).toBe("succeeded"), {
    timeoutMs: 150_000,
  });
  await eventually(() => succeeds(master.send("DELETE", `${configMaps}/kept`)));
});
