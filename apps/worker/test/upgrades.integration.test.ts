import { setTimeout as sleep } from "node:timers/promises";
import { advanceRollouts } from "@airfield/core";
import { eventually, processesOf, startPlatform, tenantClient } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { untilEnded } from "./backups/support.ts";
import { conditionOf, configMaps, eventsOf, kubeconfigOf, org, spawnWorker, statusOf } from "./support.ts";

const name = "shop";
const ref = { org, name };
let platform, cluster, client;
let brokenVersion;

/** As when a version refuses something that Airfield's checks let through. */
function breakVersion(bundle) {
  const broken = (each) => ({ ...each, primer: { ...each.primer, args: [...each.primer.args, "--no-such-flag"] } });
  const processes = bundle.processes.map((each) =>
    each.primer && each.version === brokenVersion ? broken(each) : each,
  );
  return { ...bundle, processes };
}

const upgrade = (version, options = {}, api = platform.api) =>
  api.clusters.update.mutate({ ...ref, spec: { version }, ...options });
const versionsRunning = async () =>
  (await processesOf(platform.home, cluster.id)).map(
    ({ declaration }) => /kubernetes-([\d.]+)/.exec(declaration.command)[1],
  );

async function addNode(nodeName, kubeletVersion, ready) {
  const status = { nodeInfo: { kubeletVersion }, conditions: [{ type: "Ready", status: ready }] };
  expect((await client.send("POST", "/api/v1/nodes", { metadata: { name: nodeName }, status })).status).toBe(201);
}

beforeAll(async () => {
  platform = await startPlatform({
    settings: { AIRFIELD_LEASE_DURATION: "4s" },
    wrapRuntime: (runtime) => ({ ...runtime, apply: (bundle, epoch) => runtime.apply(breakVersion(bundle), epoch) }),
  });
  await platform.api.clusters.create.mutate({ ...ref, spec: { version: "1.31" } });
  cluster = await platform.ready(name);
  client = tenantClient(await kubeconfigOf(platform, name));
});

afterAll(() => platform?.close());

describe("an upgrade", () => {
  it("goes one minor at a time and never down, also by force", async () => {
    await expect(upgrade("1.33", { force: true })).rejects.toThrow(
      /^spec.version: .*one minor at a time. Upgrade to 1.32.3 first/,
    );
    await expect(upgrade("1.30", { force: true })).rejects.toThrow(/cannot be downgraded/);
    expect((await upgrade("1.32", { dryRun: true })).plan.restarts).toHaveLength(3);
    expect(await platform.api.clusters.get.query(ref)).toMatchObject({ generation: 1, spec: { version: "1.31.4" } });
  });

  it.each([
    "{apiVersion: airfield/v1, kind: Cluster, metadata: {name: shop}}",
    "{apiVersion: kamaji.clastix.io/v1alpha1, kind: TenantControlPlane, metadata: {name: shop}, spec: {}}",
  ])("is neither started nor refused by a manifest with no version: %s", async (manifest) => {
    const { items } = await platform.api.clusters.applyManifest.mutate({ org, manifest, dryRun: true });
    expect(items[0].spec.version).toBe("1.31.4");
  });

  it("is refused for a node that would fall too far behind, by force only if that node is not Ready", async () => {
    await addNode("gone", "v1.27.1", "False");
    await addNode("old", "v1.28.9", "True");
    await addNode("recent", "v1.29.0", "True");
    await expect(upgrade("1.32", { force: true })).rejects.toThrow(
      /Too old: old \(v1.28.9\)\. Upgrade or delete those nodes first.$/,
    );
    await client.send("DELETE", "/api/v1/nodes/old");
    await expect(upgrade("1.32")).rejects.toThrow(/not Ready: gone .* --force/);
    await client.send("DELETE", "/api/v1/nodes/gone");
    await client.send("DELETE", "/api/v1/nodes/recent");
    expect(await platform.api.clusters.checkUpgrade.query(ref)).toEqual({
      running: "1.31.4",
      next: "1.32.3",
      obstacles: [],
    });
  });

  it("is refused, by update and by manifest, once a client has used an API that it removes", async () => {
    expect((await client.send("GET", "/apis/flowcontrol.apiserver.k8s.io/v1beta3/flowschemas")).status).toBe(200);
    const cause = /flowcontrol.apiserver.k8s.io\/v1beta3 flowschemas is removed in 1.32/;
    await expect(upgrade("1.32")).rejects.toThrow(cause);
    const manifest = '{apiVersion: airfield/v1, kind: Cluster, metadata: {name: shop}, spec: {version: "1.32"}}';
    await expect(platform.api.clusters.applyManifest.mutate({ org, manifest })).rejects.toThrow(cause);
    const member = await addPerson(platform, { org, role: "member" });
    await expect(upgrade("1.32", { force: true }, member.api)).rejects.toThrow(/needs the admin role/);
  });

  it("loses no acknowledged write, resumes after a worker's death, and is Ready only with the old version gone", async () => {
    const acknowledged = [];
    const failures = [];
    let writing = true;
    const writer = (async () => {
      while (writing) {
        const metadata = { generateName: "write-" };
        const { status, body } = await client
          .send("POST", configMaps, { metadata })
          .catch((error) => ({ body: error.message }));
        if (status === 201) acknowledged.push(JSON.parse(body).metadata.name);
        else failures.push(body);
        await sleep(50);
      }
    })();

    await platform.stopWorkers();
    const doomed = spawnWorker(platform, { dieAfter: "record a backup" });
    try {
      await eventually(
        async () => (await platform.api.clusters.checkUpgrade.query(ref)).obstacles[0].reason === "RemovedApiInUse",
      );
      expect((await upgrade("1.32", { force: true })).warnings).toEqual([expect.stringContaining("Overridden")]);
      await doomed.died;
    } finally {
      await doomed.kill();
    }
    expect((await platform.api.backups.list.query({ org, cluster: name })).items).toMatchObject([
      { kind: "upgrade", state: "completed", version: "1.31.4" },
    ]);
    expect(await versionsRunning()).toEqual(Array(3).fill("1.31.4"));
    await spawnWorker(platform, { dieAfter: "write the status" }).died;
    expect(await statusOf(platform, name)).toMatchObject({
      phase: "Updating",
      version: "1.31.4",
      upgrade: { from: "1.31.4", to: "1.32.3", stage: "priming" },
    });
    await expect(upgrade("1.33")).rejects.toThrow(/runs 1.31.4/);
    platform.startWorker();
    expect((await platform.ready(name)).status).toMatchObject({ version: "1.32.3", upgrade: null });
    expect(await versionsRunning()).toEqual(Array(3).fill("1.32.3"));

    writing = false;
    await writer;
    const stored = JSON.parse((await client.send("GET", configMaps)).body).items.map(({ metadata }) => metadata.name);
    expect(acknowledged.length).toBeGreaterThan(20);
    expect(acknowledged.filter((written) => !stored.includes(written))).toEqual([]);
    expect(failures).toEqual([]);
    const { items } = await platform.api.audit.list.query({ org, action: "cluster.force_upgrade" });
    expect(items).toMatchObject([{ details: { overridden: [expect.stringContaining("flowschemas")] } }]);
    expect(await eventsOf(platform, cluster.id, "cluster.upgraded")).toHaveLength(1);
  });

  it("is rolled back when the new version cannot start, and can then be taken back", async () => {
    brokenVersion = "1.33.4";
    const { generation } = await upgrade("1.33");
    const status = await eventually(async () => {
      const seen = await statusOf(platform, name);
      expect(seen).toMatchObject({ phase: "Ready", failedGeneration: generation, version: "1.32.3", upgrade: null });
      return seen;
    });
    expect(conditionOf(status, "SpecApplied").message).toContain("--no-such-flag");
    await upgrade("1.32");
    expect((await platform.ready(name)).status.failedGeneration).toBeNull();
  });
});

describe("a rollout", () => {
  const rollouts = () => platform.api.admin.rollouts;
  const reaches = (id, expected) =>
    eventually(async () => expect(await rollouts().get.query({ id })).toMatchObject(expected));

  it("halts on its canary's failure, goes on when resumed, and waits for a maintenance window", async () => {
    const later = `${(new Date().getUTCHours() + 12) % 24}:00`;
    const spec = { version: "1.32", maintenanceWindow: { start: later, duration: "1h" } };
    await platform.api.clusters.create.mutate({ org, name: "bank", spec });
    await platform.ready("bank");
    const start = { version: "1.33", soak: "1s", canaries: ["default/shop"] };
    await expect(rollouts().start.mutate({ ...start, canaries: ["default/absent"] })).rejects.toThrow(/^canaries\[0\]/);
    await expect(rollouts().start.mutate({ ...start, labels: { tier: "none" } })).rejects.toThrow(
      /No cluster with those labels/,
    );
    expect((await rollouts().start.mutate({ ...start, dryRun: true })).counts.pending).toBe(2);

    const { id } = await rollouts().start.mutate(start);
    await reaches(id, { state: "halted", message: expect.stringMatching(/default\/shop failed.*--no-such-flag/) });
    await expect(rollouts().start.mutate(start)).rejects.toThrow(/is halted/);
    expect((await platform.ready(name)).spec.version).toBe("1.32.3");

    brokenVersion = undefined;
    await rollouts().resume.mutate({ id });
    const waiting = { name: "bank", state: "pending", message: "Waiting for its maintenance window." };
    await reaches(id, { state: "running", targets: [{ name, wave: 1, state: "done" }, waiting] });
    await platform.api.clusters.update.mutate({ org, name: "bank", spec: { maintenanceWindow: null } });
    await reaches(id, { state: "completed", targets: [{ name }, { name: "bank", wave: 2, state: "done" }] });
    expect((await statusOf(platform, "bank")).version).toBe("1.33.4");
  });

  it("starts nothing once it is cancelled, and moves a template revision too", async () => {
    await platform.stopWorkers();
    const { id } = await rollouts().start.mutate({ version: "1.34" });
    expect(await rollouts().cancel.mutate({ id })).toMatchObject({ state: "cancelled", counts: { skipped: 2 } });
    await expect(rollouts().resume.mutate({ id })).rejects.toThrow(/is cancelled, not halted/);

    // There is one revision so far, and none renders without it, so the rollout moves before any pass looks.
    await platform.sql(`UPDATE "Cluster" SET "templateRevision" = 0 WHERE id = $1`, [cluster.id]);
    const templates = await rollouts().start.mutate({ templateRevision: 1, soak: "0s" });
    await advanceRollouts(platform.core);
    platform.startWorker();
    await reaches(templates.id, { state: "completed", targets: [{ name, state: "done" }] });
    expect(await platform.core.store.clusters.get(cluster.id)).toMatchObject({
      templateRevision: 1,
      spec: { version: "1.33.4" },
    });
  });
});

describe("the backup before an upgrade", () => {
  it("is the way back to the version before", async () => {
    const [backup] = (await platform.api.backups.list.query({ org, cluster: name })).items;
    const { kind, version } = backup;
    expect(kind).toBe("upgrade");
    expect(version).not.toBe((await platform.ready(name)).status.version);
    expect((await client.send("POST", configMaps, { metadata: { name: "later" } })).status).toBe(201);
    await platform.api.backups.restore.mutate({ ...ref, backupId: backup.id, useBackupVersion: true });
    await untilEnded(platform, name);
    expect(await platform.ready(name)).toMatchObject({ spec: { version }, status: { version } });
    expect(await versionsRunning()).toEqual(Array(3).fill(version));
    expect((await client.send("GET", `${configMaps}/later`)).status).toBe(404);
  });
});
