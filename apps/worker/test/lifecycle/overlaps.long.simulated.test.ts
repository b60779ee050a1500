import { watchCluster } from "@airfield/core";
import { isStale, systemActor } from "@airfield/domain";
import { KubernetesError } from "@airfield/k8s";
import { simulate } from "@airfield/testkit/simulation";
import { describe, expect, it, onTestFinished } from "vitest";
import { newer, older, org, ref } from "./scripts.ts";

async function withCluster(spec = {}, options = {}) {
  const sim = await simulate(options);
  const { id } = await sim.api.clusters.create.mutate({ ...ref, spec: { version: older, ...spec } });
  await sim.ready(ref.name);
  const status = async () => (await sim.api.clusters.get.query(ref)).status;
  return {
    ...{ sim, api: sim.api, id, status },
    update: (change, more) => sim.api.clusters.update.mutate({ ...ref, spec: change, ...more }),
    condition: async (wanted) => (await status()).conditions.find(({ type }) => type === wanted),
    events: async (type) => (await sim.api.events.list.query({ org, clusterId: id, type })).items,
    running: () => sim.runtime.processes(id).map(({ version, state }) => `${version} ${state}`),
  };
}

const badFlag = "--tls-min-version=nope";
const withBadFlag = { extraArgs: { scheduler: [badFlag] } };
const hasBadFlag = ({ args }) => args.includes(badFlag);

describe("an upgrade", () => {
  it("keeps a version that has served, takes back the flag that came with it, and backs up under that version", async () => {
    const { sim, api, id, status, update, condition, events, running } = await withCluster();
    sim.runtime.failStarts(hasBadFlag, "Error: unknown TLS version");
    await update({ version: newer, ...withBadFlag });
    await sim.settle();
    expect(await status()).toMatchObject({ phase: "Ready", version: newer, failedGeneration: 2, upgrade: null });
    expect(running()).toEqual(Array(3).fill(`${newer} ready`));
    expect(sim.runtime.versionsOn(sim.data(id).prefix)).toEqual([older, newer]);
    expect((await condition("SpecApplied")).message).toMatch(/unknown TLS version.* for spec.extraArgs.scheduler\./);
    expect(await events("cluster.upgraded")).toHaveLength(1);

    const backup = await api.backups.create.mutate(ref);
    await sim.settle();
    expect((await api.backups.get.query({ org, id: backup.id })).version).toBe(newer);
    await expect(update({ version: older })).rejects.toThrow("cannot be downgraded");
  });

  it("goes back to the old version if the new one never served", async () => {
    const { sim, status, update, running } = await withCluster();
    sim.runtime.failStarts(({ version }) => version === newer);
    await update({ version: newer });
    await sim.settle();
    expect(await status()).toMatchObject({ phase: "Ready", version: older, failedGeneration: 2, upgrade: null });
    expect(running()).toEqual(Array(3).fill(`${older} ready`));
  });

  it("goes back too if it cannot start after a suspension, with no old server left", async () => {
    const { sim, api, status, update, running } = await withCluster();
    sim.runtime.failStarts(({ version, primer }) => version === newer && !primer);
    await update({ version: newer });
    await sim.stepUntil(async () => (await status()).upgrade?.stage === "priming");
    await api.admin.orgs.suspend.mutate({ org, reason: "Unpaid." });
    await sim.settle();
    await api.admin.orgs.resume.mutate({ org });
    await sim.advance("10s");
    expect(await status()).toMatchObject({ phase: "Ready", version: older, failedGeneration: 2, upgrade: null });
    expect(running()).toEqual(Array(3).fill(`${older} ready`));
  });

  it("is not over because the runtime was out of reach while the old server stopped", async () => {
    const { sim, status, update, events } = await withCluster();
    await update({ version: newer });
    const release = sim.runtime.hold(({ kind, process }) => kind === "stop" && !process.primer);
    await sim.settle();
    const reconnect = sim.runtime.disconnect();
    await sim.advance("4s");
    expect((await status()).phase).toBe("Degraded");
    reconnect();
    await sim.advance("10s");
    expect(await status()).toMatchObject({ phase: "Updating", upgrade: { stage: "switching" } });
    expect(await events("cluster.upgraded")).toEqual([]);
    release();
    await sim.ready(ref.name);
    expect(await events("cluster.upgraded")).toHaveLength(1);
  });

  it("that is queued is named neither among the restarts of another change, nor as their cause", async () => {
    const { sim, status, update, events } = await withCluster();
    sim.runtime.versions.set(newer, { state: "fetching" });
    sim.runtime.hold(({ kind }) => kind === "fetch");
    await update({ version: newer });
    await sim.stepUntil(async () => (await status()).upgrade?.stage === "fetching");
    expect((await update({}, { labels: { team: "shop" } })).plan.restarts).toEqual([]);
    const { plan } = await update({ version: older, extraArgs: { scheduler: ["--v=3"] } });
    expect(plan.restarts).toEqual(["scheduler"]);
    await sim.ready(ref.name);
    expect((await events("cluster.components_restarted")).map(({ data }) => data.reason)).toEqual([
      "spec.extraArgs.scheduler changed.",
    ]);
  });

  it("stays when it is taken back just as the new API server gets its clients", async () => {
    const { sim, id, status, update, events } = await withCluster();
    await update({ version: newer });
    const stop = sim.onEffect(async (effect) => {
      if (effect !== "apply the rendering" || (await sim.runtime.observe(id)).apiServer !== "serving") return;
      if (!sim.runtime.processes(id).some(({ version }) => version === newer)) return;
      stop();
      await update({ version: older });
    });
    expect((await sim.ready(ref.name)).spec.version).toBe(newer);
    expect((await status()).version).toBe(newer);
    expect((await events("cluster.updated")).map(({ data }) => data.message)).toContainEqual(
      expect.stringContaining("so it stays"),
    );
  });

  it("is finished before the cluster falls asleep, and admits no downgrade after", async () => {
    const { sim, api, status, update } = await withCluster();
    await update({ version: newer });
    await sim.stepUntil(async () => (await status()).upgrade?.stage === "switching");
    await api.clusters.sleep.mutate(ref);
    await sim.settle();
    expect(await status()).toMatchObject({ phase: "Sleeping", version: newer, observedGeneration: 2 });
    await expect(update({ version: older })).rejects.toThrow("cannot be downgraded");
  });

  it.each(["priming", "switching"])("keeps no restore out when the cluster breaks down at %s", async (stage) => {
    const { sim, api, id, status, update } = await withCluster();
    const backup = await api.backups.create.mutate(ref);
    await update({ version: newer });
    await sim.stepUntil(async () => (await status()).upgrade?.stage === stage);
    const broken = sim.data(id).prefix.slice(0, -1);
    sim.runtime.hold(({ kind, process }) => kind === "start" && process.args.some((arg) => arg.includes(broken)));
    sim.runtime.crash(id, "apiServer");
    await sim.settle();
    if (stage === "priming") await update({ version: older }).then(() => sim.settle());
    expect((await status()).phase).toBe("Degraded");

    await api.backups.restore.mutate({ ...ref, backupId: backup.id, useBackupVersion: true });
    expect((await sim.ready(ref.name)).status).toMatchObject({ version: older, transfer: { phase: "succeeded" } });
  });

  it("keeps no move waiting once the cluster is suspended, and is finished after", async () => {
    const { sim, api, id, status, update } = await withCluster();
    await api.admin.datastores.add.mutate({ name: "east", ...(await sim.addEtcd()).connection });
    await update({ version: newer });
    await sim.stepUntil(async () => (await status()).upgrade?.stage === "starting");
    await api.admin.orgs.suspend.mutate({ org, reason: "Unpaid." });
    await api.admin.moves.start.mutate({ cluster: id });
    await sim.settle();
    expect(await status()).toMatchObject({ phase: "Suspended", transfer: { phase: "succeeded" } });
    await api.admin.orgs.resume.mutate({ org });
    expect((await sim.ready(ref.name)).status.version).toBe(newer);
  });

  it("of a sleeping cluster says that it waits for the wake, and can be taken back", async () => {
    const { sim, api, update, condition } = await withCluster();
    await api.clusters.sleep.mutate(ref);
    await update({ version: newer }, { force: true });
    await sim.settle();
    expect(await condition("SpecApplied")).toMatchObject({
      reason: "Asleep",
      message: expect.stringContaining("wakes"),
    });
    expect((await update({ version: older })).plan.restarts).toEqual([]);
    await api.clusters.wake.mutate(ref);
    await sim.ready(ref.name);
    expect(sim.runtime.starts.filter(({ version }) => version === newer)).toEqual([]);
  });
});

describe("a server that never gets ready", () => {
  async function withStuckServer() {
    const world = await withCluster();
    const stuck = (process) => process?.args.includes("--v=4");
    world.sim.runtime.hold(({ kind, process }) => kind === "start" && stuck(process));
    await world.update({ extraArgs: { apiServer: ["--v=4"] } });
    await world.sim.settle();
    world.sim.runtime.processes(world.id).find(stuck).log.push("E0101 informer has not synced", "I0101 still waiting");
    return world;
  }

  it("is rolled back with its last error, while the old one serves on", async () => {
    const { sim, id, status, condition, events } = await withStuckServer();
    const [old] = sim.runtime.processes(id, "apiServer");
    await sim.advance("2m");
    expect(await status()).toMatchObject({ phase: "Updating", failedGeneration: null });
    await sim.advance("2m");
    expect(await status()).toMatchObject({ phase: "Ready", failedGeneration: 2 });
    expect((await condition("SpecApplied")).message).toContain("never became ready. E0101 informer has not synced");
    expect(sim.runtime.processes(id, "apiServer")).toEqual([old]);
    expect(await events("cluster.degraded")).toEqual([]);
  });

  it("has its full time again after a further change", async () => {
    const { sim, status, update } = await withStuckServer();
    await sim.advance("2m");
    await update({ extraArgs: { apiServer: ["--v=4", "--event-ttl=2h"] } });
    await sim.advance("2m");
    expect((await status()).failedGeneration).toBeNull();
  });
});

describe("a copy that takes long", () => {
  /** Holds a move on its first page for as long as `during` takes. */
  async function duringCopy({ sim, api, id }, during) {
    await api.admin.datastores.add.mutate({ name: "east", ...(await sim.addEtcd()).connection });
    await api.admin.moves.start.mutate({ cluster: id });
    const [paused, released] = [Promise.withResolvers(), Promise.withResolvers()];
    sim.onEffect((effect) => {
      if (effect !== "copy a page") return undefined;
      paused.resolve();
      return released.promise;
    });
    const settling = sim.settle();
    await paused.promise;
    try {
      await during(async (expected) => {
        const seen = Promise.withResolvers();
        const stop = sim.onEffect((effect) => void (effect === expected && seen.resolve()));
        sim.clock.moveBy(1000);
        await seen.promise.finally(stop);
      });
    } finally {
      released.resolve();
      await settling;
    }
  }

  it("holds up no revocation", async () => {
    const world = await withCluster();
    const { sim, api, id, status } = world;
    const key = await api.apiKeys.create.mutate({ org, name: "ci", role: "member" });
    await sim.clientFor(key.token).clusters.kubeconfig.mutate(ref);
    const rules = () =>
      sim.runtime.planes.get(id).rendering.files.find(({ name }) => name === "authorization.json").content;
    await duringCopy(world, async (aSecondPassesUntil) => {
      await api.apiKeys.revoke.mutate({ org, id: key.id });
      expect(rules()).not.toContain("airfield-revoked");
      await aSecondPassesUntil("apply the rendering");
      expect(rules()).toMatch(/airfield-revoked.*paused writes/s);
      expect((await status()).transfer.phase).toBe("copying");
    });
    expect(await status()).toMatchObject({ phase: "Ready", datastore: { name: "east" } });
  });

  it("holds up no suspension", async () => {
    const world = await withCluster();
    const { sim, api, id, status } = world;
    await duringCopy(world, async (aSecondPassesUntil) => {
      await api.admin.orgs.suspend.mutate({ org, reason: "Abuse." });
      await aSecondPassesUntil("write the status");
      expect(sim.runtime.processes(id).map(({ state }) => state)).toEqual(Array(3).fill("stopping"));
      expect(await status()).toMatchObject({ phase: "Suspended", transfer: { phase: "copying" } });
    });
    expect(await status()).toMatchObject({ phase: "Suspended", transfer: { phase: "succeeded" } });
  });
});

it("finishes a change that is being applied before a restore freezes the data, and so restarts once for it", async () => {
  const { sim, api, update, events } = await withCluster();
  const backup = await api.backups.create.mutate(ref);
  await sim.settle();
  await update({ extraArgs: { apiServer: ["--v=3"] } });
  await api.backups.restore.mutate({ ...ref, backupId: backup.id });
  expect((await sim.ready(ref.name)).status.transfer.phase).toBe("succeeded");
  expect(await events("cluster.components_restarted")).toHaveLength(1);
});

it("does the same for a change that comes while a move closes the gap in revisions", async () => {
  const { sim, api, id, update, events } = await withCluster();
  await api.admin.datastores.add.mutate({ name: "east", ...(await sim.addEtcd()).connection });
  await api.admin.moves.start.mutate({ cluster: id });
  const [paused, changing] = [Promise.withResolvers(), Promise.withResolvers()];
  const stop = sim.onEffect((effect) => {
    if (effect !== "advance the revision") return undefined;
    stop();
    paused.resolve();
    return changing.promise;
  });
  const settling = sim.settle();
  await paused.promise;
  await update({ extraArgs: { apiServer: ["--v=3"] } });
  sim.onEffect((effect) => void (effect === "write the status" && changing.resolve()));
  sim.clock.moveBy(1000);
  await settling;
  expect((await sim.ready(ref.name)).status.datastore.name).toBe("east");
  expect(await events("cluster.components_restarted")).toHaveLength(1);
});

it("shows the start after a suspension as no wake, although the cluster once slept", async () => {
  const { sim, api, status } = await withCluster();
  const stateAtStart = () => sim.stepUntil(async () => (await status()).steps.length > 0).then(status);
  await api.clusters.sleep.mutate(ref).then(() => sim.settle());
  await api.clusters.wake.mutate(ref);
  expect((await stateAtStart()).sleep.state).toBe("waking");
  await sim.ready(ref.name);
  await api.admin.orgs.suspend.mutate({ org, reason: "Unpaid." }).then(() => sim.settle());
  await api.admin.orgs.resume.mutate({ org });
  expect(await stateAtStart()).toMatchObject({ phase: "Provisioning", sleep: { state: "awake" } });
});

describe("a rolled-back change", () => {
  it("stays rejected through a restore at the backup's version", async () => {
    const { sim, api, status, update, running } = await withCluster();
    const backup = await api.backups.create.mutate(ref);
    await update({ version: newer }).then(() => sim.settle());
    sim.runtime.failStarts(hasBadFlag);
    await update(withBadFlag).then(() => sim.settle());
    const tries = sim.runtime.starts.filter(hasBadFlag).length;
    await api.backups.restore.mutate({ ...ref, backupId: backup.id, useBackupVersion: true });
    await sim.settle();
    expect(await status()).toMatchObject({
      phase: "Ready",
      version: older,
      failedGeneration: 4,
      transfer: { phase: "succeeded" },
    });
    expect(running()).toEqual(Array(3).fill(`${older} ready`));
    expect(sim.runtime.starts.filter(hasBadFlag)).toHaveLength(tries);
  });

  it("says that a new hostname and allow-list are in force even so", async () => {
    const { sim, id, update, condition } = await withCluster();
    sim.runtime.failStarts(hasBadFlag);
    await update(withBadFlag).then(() => sim.settle());
    await update({ endpoint: { hostname: "shop.example.test", allowedCidrs: ["10.0.0.0/8"] } }).then(() =>
      sim.settle(),
    );
    expect(sim.runtime.planes.get(id).loadedRoute).toMatchObject({ allowedCidrs: ["10.0.0.0/8"] });
    expect((await condition("SpecApplied")).message).toContain(
      "in effect for spec.extraArgs.scheduler. The rest of the spec is in force, including the new spec.endpoint.allowedCidrs, spec.endpoint.hostname.",
    );
  });
});

describe("what an API server takes up by itself", () => {
  it.each(["trusting", "retiring"])("is seen in effect before a rotation leaves the stage %s", async (stage) => {
    const { sim, api, id, status } = await withCluster({}, { settings: { AIRFIELD_ROTATION_PAUSE: "0s" } });
    await api.clusters.rotate.mutate({ ...ref, target: "ca", confirm: true });
    await sim.stepUntil(async () => (await status()).rotation.stage === stage);
    const reload = sim.runtime.planes.get(id).keepLoadedCas();
    await sim.advance("1m", { every: "20s" });
    expect((await status()).rotation.stage).toBe(stage);
    reload();
    await sim.advance("2m");
    expect((await status()).rotation).toBeNull();
  });

  it("is seen in effect before a recovery window is reported open", async () => {
    const { sim, api, id } = await withCluster();
    const rules = [{ operations: ["*"], apiGroups: ["*"], resources: ["*"] }];
    sim.tenant(id).objects.put({
      ...{
        apiVersion: "admissionregistration.k8s.io/v1",
        kind: "ValidatingWebhookConfiguration",
        metadata: { name: "guard" },
      },
      webhooks: [{ name: "guard.example.test", failurePolicy: "Fail", clientConfig: {}, rules }],
    });
    const catchUp = sim.tenant(id).intercept(({ query }) => {
      if (query?.dryRun)
        throw new KubernetesError(
          500,
          "InternalError",
          'Internal error occurred: failed calling webhook "guard.example.test"',
        );
    });
    await api.clusters.recovery.open.mutate(ref);
    await sim.settle();
    expect((await api.clusters.recovery.get.query(ref)).window.state).toBe("opening");
    catchUp();
    await sim.settle();
    expect((await api.clusters.recovery.get.query(ref)).window).toMatchObject({
      state: "open",
      bypassed: ["guard/guard.example.test"],
    });
  });

  it("includes the route: a cluster is not Sleeping, nor its allow-list applied, before the router has it", async () => {
    const { sim, api, status, update } = await withCluster({ sleep: { wakeOnConnect: true } });
    let load = sim.runtime.hold(({ kind }) => kind === "route");
    await update({ endpoint: { allowedCidrs: ["10.0.0.0/8"] } }).then(() => sim.settle());
    expect(await status()).toMatchObject({ phase: "Updating", observedGeneration: 1 });
    load();
    await sim.ready(ref.name);
    load = sim.runtime.hold(({ kind }) => kind === "route");
    await api.clusters.sleep.mutate(ref).then(() => sim.settle());
    expect((await status()).sleep.state).toBe("fallingAsleep");
    load();
    await sim.settle();
    expect((await status()).phase).toBe("Sleeping");
  });
});

it("names the datastore, not the API server, when that is what failed", async () => {
  const { sim, id, condition, events } = await withCluster({}, { etcd: {} });
  await sim.etcd.stop();
  sim.runtime.failStarts(({ component }) => component === "apiServer", "Error: context deadline exceeded");
  sim.runtime.crash(id, "apiServer");
  await sim.advance("1m", { every: "20s" });
  expect(await condition("Ready")).toMatchObject({
    reason: "DatastoreRefused",
    message: expect.stringContaining("atastore local"),
  });
  expect((await events("cluster.degraded")).map(({ data }) => data.reason)).toContain("DatastoreRefused");
});

it("shows status as stale while no worker runs, in reads, lists, streams and the CLI", async () => {
  const { sim, api, condition } = await withCluster();
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  const stream = watchCluster({ ...sim.core, actor: systemActor }, ref, stopping.signal);
  const streamed = async () => isStale((await stream.next()).value.cluster.status);
  expect(await streamed()).toBe(false);

  await sim.stopWorkers();
  await sim.advance("20s");
  expect(await condition("Ready")).toMatchObject({ status: "Unknown", reason: "Stale" });
  expect((await api.clusters.list.query({ org })).items.map(({ status }) => isStale(status))).toEqual([true]);
  expect((await sim.cli("cluster list")).stdout).toContain("Ready (stale)");
  expect(await streamed()).toBe(true);

  sim.startWorker();
  await sim.advance("10s");
  expect(await condition("Ready")).toMatchObject({ status: "True" });
  expect(await streamed()).toBe(false);
});
