import { setTimeout as sleep } from "node:timers/promises";
import { refOf } from "@airfield/k8s";
import { openTenant } from "@airfield/reconciler";
import { eventually, pidsOf } from "@airfield/testkit";
import { busyboxImage, describeWithNodes, startTestbed } from "@airfield/testkit/nodes";
import { afterAll, beforeAll, expect, it } from "vitest";
import { deadWebhooks, deployment, guardRef, silentRef, webhookImage } from "./dead-webhooks.ts";
import { conditionOf, org, spawnWorker, statusOf } from "./support.ts";

const name = "locked";
const ref = { org, name };
const patiently = { timeoutMs: 150_000, intervalMs: 500 };
const configMap = (mapName) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: mapName, namespace: "default" },
});
const clusterRole = (roleName) => ({ apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", name: roleName });

describeWithNodes("a tenant with dead webhooks and a dead aggregated API", () => {
  let bed, platform, cluster, user, airfield, hooks, original;
  let cured = true;
  let state: "untouched" | "used" | "healed" | undefined;

  const withoutPrimer = (rendering) => ({
    ...rendering,
    processes: rendering.processes.map(({ primer: _, ...each }) => each),
  });
  const setVersion = (version) => platform.api.clusters.update.mutate({ ...ref, spec: { version } });
  const recovery = () => platform.api.clusters.recovery;
  const recoveryIs = (expected) =>
    eventually(async () => expect(await recovery().get.query(ref)).toMatchObject(expected), patiently);
  const conditionIs = (type, expected) =>
    eventually(
      async () => expect(conditionOf(await statusOf(platform, name), type)).toMatchObject(expected),
      patiently,
    );
  const readConfigurations = async () =>
    (await Promise.all([silentRef, guardRef].map((each) => user.read(each)))).map(({ metadata, ...rest }) => ({
      ...rest,
      metadata: { ...metadata, generation: 0, resourceVersion: "" },
    }));
  const tenantVersions = async () =>
    (await Promise.all([...hooks.configurations, ...hooks.backend].map((each) => user.read(refOf(each))))).map(
      ({ kind, metadata }) =>
        kind === "Deployment" || kind === "APIService" ? metadata.generation : metadata.resourceVersion,
    );

  async function expectUserRefused() {
    await expect(user.create(configMap("refused"), { timeoutMs: 40_000 })).rejects.toThrow(/failed calling webhook/);
  }

  async function upgradeTwice() {
    for (const version of ["1.33.4", "1.34.3"]) {
      await setVersion(version);
      const { status } = await platform.ready(name);
      expect(status).toMatchObject({ version, components: Array(3).fill({ ready: 1, restarts: 0 }) });
      await expectUserRefused();
    }
  }

  /** Replaces the cluster, unless the tests so far have left it in one of the states that the caller accepts. */
  async function lockedCluster(...accepted) {
    if (accepted.includes(state)) return;
    if (cluster) {
      await Promise.all([user.close(), airfield.close()]);
      await platform.api.clusters.delete.mutate(ref);
      await eventually(async () => !(await platform.core.store.clusters.find(cluster.id)));
      await platform.stopWorkers();
    }
    const { services } = platform.startWorker();
    await platform.api.clusters.create.mutate({ ...ref, spec: { version: "1.32" } });
    cluster = await platform.ready(name);
    user = await openTenant(services, cluster, { client: await platform.api.clusters.credential.mutate(ref) });
    airfield = await openTenant(services, cluster);
    for (const object of hooks.backend) await user.create(object);
    // A user's pods, which no window may let past the webhooks.
    await user.create(deployment("default", "shop", { image: busyboxImage.name }));
    await eventually(
      async () => (await user.list({ apiVersion: "v1", kind: "Pod" }, { labelSelector: "app" })).length === 2,
    );
    // The dead APIService wakes the cluster, and a reconcile would put the role back until a webhook is in force.
    await platform.stopWorkers();
    await user.delete(clusterRole("airfield:cluster-viewer"));
    const install = (body) => {
      const path = `/apis/${body.apiVersion}/${body.kind.toLowerCase()}s`;
      return user.json({ method: "POST", path, query: { fieldManager: "tenant" }, body });
    };
    // The guard first, since it refuses at once.
    const [silent, guard] = hooks.configurations;
    await install(guard);
    await eventually(() =>
      expect(user.create(configMap("probe"), { dryRun: true })).rejects.toThrow(/failed calling webhook/),
    );
    await install(silent);
    platform.startWorker();
    original = await readConfigurations();
    state = "untouched";
  }

  beforeAll(async () => {
    bed = await startTestbed({
      worker: false,
      settings: { AIRFIELD_DIAGNOSIS_INTERVAL: "3s", AIRFIELD_LEASE_DURATION: "4s" },
      wrapRuntime: (runtime) => ({
        ...runtime,
        apply: (rendering, epoch) => runtime.apply(cured ? rendering : withoutPrimer(rendering), epoch),
      }),
    });
    platform = bed.platform;
    hooks = await deadWebhooks();
  });

  afterAll(async () => {
    hooks?.close();
    await Promise.all([user?.close(), airfield?.close()]);
    await bed?.close();
  });

  it("cannot be upgraded without the private API server, as a control", async () => {
    await lockedCluster("untouched");
    cured = false;
    await setVersion("1.33");
    await eventually(async () => {
      const { components } = await statusOf(platform, name);
      expect(components[0].lastLogLines.join("\n")).toMatch(/PostStartHook .* failed/);
    }, patiently);
    expect((await user.json({ path: "/version" })).minor).toBe("32");
    await setVersion("1.32");
    await platform.ready(name);
    cured = true;
  });

  it("has each of them named in a condition, which then causes no writes", async () => {
    await lockedCluster("untouched");
    const both =
      /silent.example.test .* blocks every write to every resource\. .*calls to it fail.*guard.example.test .*hooks\/hook has no ready endpoint.*cluster recover locked/;
    await conditionIs("WebhooksReachable", { reason: "NodesKeptOut", message: expect.stringMatching(both) });
    await conditionIs("APIServicesAvailable", {
      message: expect.stringMatching(/v1.dead.example.test blocks .*namespaces/),
    });
    const rowVersion = () => platform.sql(`SELECT xmin::text FROM "Diagnosis"`);
    const before = await rowVersion();
    // Long enough for a whole further check.
    await sleep(12_000);
    expect(await rowVersion()).toEqual(before);
  });

  it("goes from 1.32 to 1.33 to 1.34 with no crash, no object changed and users still refused", async () => {
    await lockedCluster("untouched");
    state = "used";
    const before = await tenantVersions();
    await upgradeTwice();
    expect(await tenantVersions()).toEqual(before);
    await conditionIs("AccessReady", { status: "False", reason: "ApplyFailed" });
    expect(await statusOf(platform, name)).toMatchObject({
      phase: "Ready",
      components: Array(3).fill({ restarts: 0 }),
    });
  });

  it("is left exactly as it was by a window that expires after its worker died half-way", async () => {
    await lockedCluster("untouched", "used");
    state = "used";
    await platform.stopWorkers();
    await recovery().open.mutate({ ...ref, duration: "1h" });
    await spawnWorker(platform, { dieAfter: "bypass" }).died;
    expect(await readConfigurations()).not.toEqual(original);
    await platform.sql(`UPDATE "RecoveryWindow" SET "expiresAt" = now()`);
    platform.startWorker();
    await recoveryIs({ window: null });
    expect((await recovery().get.query(ref)).history[0].ending).toBe("expired");
    expect(await readConfigurations()).toEqual(original);
  });

  it("stops letting anything past its webhooks at a window's end, with no worker", async () => {
    await lockedCluster("untouched", "used");
    state = "used";
    const write = () => airfield.create(configMap("probe"), { dryRun: true, timeoutMs: 3000 });
    await conditionIs("WebhooksReachable", { reason: "NodesKeptOut" });
    await recovery().open.mutate({ ...ref, duration: "20s" });
    await recoveryIs({ window: { state: "open" } });
    await platform.stopWorkers();
    await write();
    const { expiresAt } = (await recovery().get.query(ref)).window;
    await sleep(Date.parse(expiresAt) + 3000 - Date.now());
    await expect(write()).rejects.toThrow(/no answer|failed calling webhook/);
    platform.startWorker();
    await recoveryIs({ window: null });
    expect(await readConfigurations()).toEqual(original);
  });

  it("restarts although something that it must write at start is missing", async () => {
    await lockedCluster("untouched", "used");
    state = "used";
    await recovery().open.mutate(ref);
    await recoveryIs({ window: { state: "open" } });
    await eventually(() => airfield.delete(clusterRole("system:heapster"), { timeoutMs: 2000 }));
    await recovery().close.mutate(ref);
    await recoveryIs({ window: null });
    expect((await recovery().get.query(ref)).history[0].ending).toBe("closed");
    const [pid] = await pidsOf(platform.home, cluster.id, "kube-apiserver");
    process.kill(pid, "SIGKILL");
    await eventually(async () => expect(await user.read(clusterRole("system:heapster"))).toBeDefined(), patiently);
    await platform.ready(name);
    expect(await readConfigurations()).toEqual(original);
  });

  it("lets a fresh node join and run the webhook's own pod, closes the window once the webhooks answer, and opens one audited window for the next outage on request", async () => {
    await lockedCluster("untouched", "used");
    state = "healed";
    const version = "1.34.3";
    if ((await statusOf(platform, name)).version !== version) await upgradeTwice();
    const node = await bed.addNode({ name: "fresh", version, images: [webhookImage] });
    await recovery().open.mutate(ref);
    await recoveryIs({
      window: { state: "open", bypassed: ["silent/silent.example.test", "guard/guard.example.test"] },
    });
    await expectUserRefused();
    const { command } = await platform.api.clusters.joinTokens.create.mutate(ref);
    // The webhooks refused the upgrades' changes to it, and kubeadm checks the version there.
    const kubeadmConfig = { apiVersion: "v1", kind: "ConfigMap", namespace: "kube-system", name: "kubeadm-config" };
    expect((await user.read(kubeadmConfig)).data.ClusterConfiguration).toContain(version);
    await node.join(command);
    const podsIn = (namespace) => user.list({ apiVersion: "v1", kind: "Pod", namespace });
    await eventually(
      async () => expect(await podsIn("hooks")).toMatchObject([{ status: { containerStatuses: [{ ready: true }] } }]),
      patiently,
    );
    expect((await podsIn("default")).map(({ spec }) => spec.nodeName)).toEqual([undefined]);
    await expectUserRefused();

    await user.patch(silentRef, "json", [{ op: "replace", path: "/webhooks/0/clientConfig", value: hooks.inPod }]);
    await recoveryIs({ window: null, webhooks: [{ state: "answering" }, { state: "answering" }] });
    expect((await recovery().get.query(ref)).history[0].ending).toBe("answered");
    const [silent, guard] = await readConfigurations();
    expect(guard).toEqual(original[1]);
    expect(silent.webhooks).toEqual([{ ...original[0].webhooks[0], clientConfig: guard.webhooks[0].clientConfig }]);
    await user.create(configMap("allowed"));
    await expect(user.create(configMap("forbidden"))).rejects.toThrow(/denied the request/);
    await conditionIs("WebhooksReachable", { status: "True" });

    await recovery().setAutomatic.mutate({ ...ref, automatic: true });
    expect((await recovery().get.query(ref)).window).toBeNull();
    await user.patch(guardRef, "json", [
      { op: "replace", path: "/webhooks/0/clientConfig/service/name", value: "absent" },
    ]);
    await recoveryIs({ window: { state: "open", automatic: true, bypassed: ["guard/guard.example.test"] } });
    await recovery().close.mutate(ref);
    await recoveryIs({ window: null });
    for (const automatic of [false, true]) await recovery().setAutomatic.mutate({ ...ref, automatic });
    expect((await recovery().get.query(ref)).window).toBeNull();
    const { items } = await platform.api.audit.list.query({ org, action: "cluster.recover" });
    expect(items[0].actor.kind).toBe("system");
  });
});
