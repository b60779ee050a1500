import { readFileSync } from "node:fs";
import { StaleEpochError } from "@airfield/domain";
import { applyCluster } from "@airfield/reconciler";
import { eventually, kubectl, startPlatform } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { closeWorkerServices, openWorkerServices } from "../../src/worker.ts";
import { configMap, createTenant, manifestOf, org, removeBundle, untilBundle } from "./tenant.ts";

const configMaps = "/api/v1/namespaces/default/configmaps";
const logged = [];
let platform;
let shop;
let services;

const create = (name, objects, api = platform.api) =>
  api.bundles.create.mutate({ org, name, cluster: "shop", manifest: manifestOf(...objects) });
const update = (name, objects) => platform.api.bundles.update.mutate({ org, name, manifest: manifestOf(...objects) });
const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

function definition(kind) {
  const plural = `${kind.toLowerCase()}s`;
  const spec = { type: "object", properties: { size: { type: "integer" } } };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.example.test` },
    spec: {
      group: "example.test",
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
}

/** Every row of every table, with the transaction that last wrote it. */
async function database() {
  const tables = await platform.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  const rows = {};
  for (const { tablename } of tables) {
    rows[tablename] = await platform.sql(`SELECT xmin::text, t::text FROM "${tablename}" t ORDER BY 2`);
  }
  return rows;
}

beforeAll(async () => {
  platform = await startPlatform({ worker: false, settings: { AIRFIELD_DRIFT_INTERVAL: "1h" } });
  const record = (fields, message) => logged.push(JSON.stringify([fields, String(fields.error), message]));
  const log = { debug: record, info: record, warn: record, error: record, child: () => log };
  platform.workerOptions.log = log;
  platform.startWorker();
  services = openWorkerServices(platform.workerOptions);
  shop = await createTenant(platform, "shop");
});
afterAll(async () => {
  shop?.close();
  if (services) await closeWorkerServices(services);
  await platform?.close();
});

describe("a bundle with a CRD, its resources and 500 objects", () => {
  const inBig = "/api/v1/namespaces/big/configmaps";
  const widgetsPath = "/apis/example.test/v1/namespaces/big/widgets";
  const maps = Array.from({ length: 500 }, (_, index) => configMap(`map-${index}`, { n: `${index}` }, "big"));
  const widgets = [1, 2, 3].map((size) => ({
    apiVersion: "example.test/v1",
    kind: "Widget",
    metadata: { name: `widget-${size}`, namespace: "big" },
    spec: { size },
  }));
  // The server stores this as "1", which is no drift.
  const quota = {
    apiVersion: "v1",
    kind: "ResourceQuota",
    metadata: { name: "quota", namespace: "big" },
    spec: { hard: { cpu: "1000m" } },
  };
  const last = [quota, definition("Widget"), namespace("big")];
  const names = async (path) => (await shop.get(path)).items.map(({ metadata }) => metadata.name);

  it("applies, with no refused write although the namespace and the CRD come last in the file", async () => {
    await create("big", [...widgets, ...maps, ...last]);
    const { clusters } = await untilBundle(platform, "big", "applied");
    expect(clusters[0]).toMatchObject({ total: 506, applied: 506, failed: 0 });
    expect((await names(inBig)).filter((name) => name.startsWith("map-"))).toHaveLength(500);
    const { items } = await shop.get(widgetsPath);
    expect(items.map(({ spec }) => spec.size)).toEqual([1, 2, 3]);
    expect(items[0].metadata.managedFields).toMatchObject([{ manager: "airfield", operation: "Apply" }]);
    const own = shop.writes().filter(({ user }) => user.username.startsWith("airfield:"));
    expect(own.map(({ responseStatus }) => responseStatus.code)).toEqual(Array(506).fill(201));

    const query = { ...shop.ref, set: "bundle/big", limit: 500 };
    const first = await platform.api.clusters.objects.query(query);
    const second = await platform.api.clusters.objects.query({ ...query, cursor: first.nextCursor });
    expect(new Set([...first.items, ...second.items].map(({ kind, name }) => `${kind}/${name}`)).size).toBe(506);
  });

  it("writes nothing in a second pass, in the cluster or in Postgres", async () => {
    await shop.idle();
    await platform.stopWorkers();
    const before = [shop.writes().length, await database()];
    await applyCluster(services, shop.id);
    expect([shop.writes().length, await database()]).toEqual(before);
    platform.startWorker();
  });

  it("repairs drift, writes only to what drifted, and leaves alone what others added", async () => {
    const before = shop.writes().length;
    await shop.edit(`${inBig}/map-1`, (map) => Object.assign(map.data, { n: "edited", added: "kept" }));
    await shop.edit(`${inBig}/map-2`, (map) => delete map.data.n);
    await shop.edit(`${inBig}/map-3`, (map) => Object.assign(map.data, { added: "kept" }));
    await shop.edit(`${widgetsPath}/widget-1`, (widget) => Object.assign(widget.spec, { size: 9 }));
    await shop.send("DELETE", `${inBig}/map-499`);
    await shop.sync();
    await eventually(async () => expect((await shop.get(`${widgetsPath}/widget-1`)).spec).toEqual({ size: 1 }));
    const data = () => Promise.all([1, 2, 3, 499].map(async (n) => (await shop.get(`${inBig}/map-${n}`))?.data));
    const repaired = [{ n: "1", added: "kept" }, { n: "2" }, { n: "3", added: "kept" }, { n: "499" }];
    // The new worker's first pass may repair the widget, having read a map before its edit.
    await eventually(async () => expect(await data()).toEqual(repaired));
    await shop.idle();
    expect(await data()).toEqual(repaired);
    const written = shop.writes().slice(before);
    expect(new Set(written.map(({ objectRef }) => objectRef.name))).toEqual(
      new Set(["map-1", "map-2", "map-499", "widget-1"]),
    );
    expect((await shop.results("bundle/big"))["ConfigMap/map-1"].message).toMatch(/^Repaired/);
  });

  it("prunes what left the bundle, but not a copy that the tenant put in its place", async () => {
    const { metadata, data } = await shop.get(`${inBig}/map-7`);
    await shop.send("DELETE", `${inBig}/map-7`);
    await shop.send("POST", inBig, { metadata: { name: "map-7", annotations: metadata.annotations }, data });
    await update("big", [widgets[0], ...maps.slice(0, 2), ...last]);
    await untilBundle(platform, "big", "applied");
    expect((await names(inBig)).filter((name) => name.startsWith("map-"))).toEqual(["map-0", "map-1", "map-7"]);
    expect(await names(widgetsPath)).toEqual(["widget-1"]);
  });

  it("keeps a namespace and a CRD that hold the tenant's own objects, and says so", async () => {
    await shop.send("POST", widgetsPath, { apiVersion: "example.test/v1", kind: "Widget", metadata: { name: "own" } });
    await removeBundle(platform, "big");
    expect(await names(widgetsPath)).toEqual(["own"]);
    expect((await shop.get("/api/v1/namespaces/big")).status.phase).toBe("Active");
    expect(await shop.get(`${inBig}/map-0`)).toBeUndefined();
    const { items } = await platform.api.events.list.query({ org, type: "cluster.object_kept" });
    expect(items.map(({ data }) => data.message).sort()).toEqual([
      expect.stringMatching(/^CustomResourceDefinition widgets.example.test .* Widget big\/own/),
      expect.stringMatching(/^Namespace big .* ConfigMap big\/map-7/),
    ]);
  });
});

it("removes a namespace and a CRD that hold nothing else", async () => {
  const gadget = { apiVersion: "example.test/v1", kind: "Gadget", metadata: { name: "one", namespace: "small" } };
  await create("small", [namespace("small"), definition("Gadget"), gadget]);
  await untilBundle(platform, "small", "applied");
  await removeBundle(platform, "small");
  expect((await shop.get("/api/v1/namespaces/small"))?.status.phase).not.toBe("Active");
  await eventually(
    async () => !(await shop.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.example.test")),
  );
});

describe("a revision that does not apply", () => {
  const fixture = (name) => readFileSync(new URL(`fixtures/${name}.yaml`, import.meta.url), "utf8");
  const policies = "/apis/networking.k8s.io/v1/namespaces/default/networkpolicies";

  it("removes nothing until a later revision has applied, and holds up no other bundle", async () => {
    const upload = (manifest) => platform.api.bundles.update.mutate({ org, name: "renamed", manifest });
    await platform.api.bundles.create.mutate({ org, name: "renamed", cluster: "shop", manifest: fixture("rename-v1") });
    await create("bystander", [configMap("bystander")]);
    await untilBundle(platform, "renamed", "applied");
    await untilBundle(platform, "bystander", "applied");

    await upload(fixture("rename-v2"));
    const { clusters } = await untilBundle(platform, "renamed", "failed");
    expect(await shop.get(`${policies}/office-only`)).toBeDefined();
    expect(clusters[0]).toMatchObject({ failed: 1, message: expect.stringMatching(/^NetworkPolicy offices-only: /) });
    expect(await shop.condition()).toMatchObject({ status: "False", reason: "Rejected" });
    expect((await shop.results("bundle/renamed"))["NetworkPolicy/office-only"]).toMatchObject({
      state: "pending",
      leaving: true,
      message: expect.stringContaining("once every object"),
    });
    await removeBundle(platform, "bystander");
    expect(await shop.get(`${configMaps}/bystander`)).toBeUndefined();

    await upload(fixture("rename-v2").replace("/244", "/24"));
    await untilBundle(platform, "renamed", "applied");
    expect((await shop.get(policies)).items.map(({ metadata }) => metadata.name)).toEqual(["offices-only"]);
    await removeBundle(platform, "renamed");
  });

  it.each([
    ["kind", { kind: "PersistentVolumeClam" }],
    ["group", { apiVersion: "core.k8s.io/v1" }],
  ])("keeps a claim whose %s is misspelt, until the bundle is deleted", async (name, slip) => {
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    const claim = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name }, spec };
    const isLive = async () => {
      const live = await shop.get(`/api/v1/namespaces/default/persistentvolumeclaims/${name}`);
      return live !== undefined && live.metadata.deletionTimestamp === undefined;
    };
    await create(name, [claim]);
    await untilBundle(platform, name, "applied");
    await update(name, [{ ...claim, ...slip }]);
    await untilBundle(platform, name, "failed");
    expect(await isLive()).toBe(true);
    await removeBundle(platform, name);
    expect(await isLive()).toBe(false);
  });
});

it("gives each object its own result, and lets no value of the bundle out", async () => {
  const marker = "hunter2-Do-Not-Show";
  const secret = (name, fields) => ({ apiVersion: "v1", kind: "Secret", metadata: { name }, ...fields });
  await shop.send("POST", configMaps, configMap("theirs", { key: "theirs" }));
  await create("mixed", [
    { ...configMap("invalid"), metadata: { name: "invalid", labels: { password: `${marker} ` } } },
    { ...configMap("mistyped"), data: { key: [marker] } },
    { ...configMap("misspelt"), datta: {} },
    { apiVersion: "absent.example.test/v1", kind: "Thing", metadata: { name: "unknown" } },
    secret("broken", { data: { password: marker } }),
    secret("sound", { stringData: { password: marker } }),
    configMap("theirs"),
    configMap("fine"),
  ]);
  await untilBundle(platform, "mixed", "failed");
  const results = await shop.results("bundle/mixed");
  expect(results).toMatchObject({
    "ConfigMap/invalid": { state: "rejected", message: expect.stringContaining("metadata.labels") },
    "ConfigMap/mistyped": { state: "rejected" },
    "ConfigMap/misspelt": { state: "rejected", message: expect.stringContaining("datta") },
    "Thing/unknown": { state: "rejected", message: expect.stringContaining("Add its CRD") },
    "Secret/broken": { state: "rejected", message: expect.stringContaining("illegal base64") },
    "Secret/sound": { state: "applied", namespace: "default" },
    "ConfigMap/theirs": { state: "conflict", message: expect.stringContaining("did not make it") },
    "ConfigMap/fine": { state: "applied" },
  });
  expect((await shop.get("/api/v1/namespaces/default/secrets/sound")).data).toEqual({ password: btoa(marker) });
  expect(await shop.condition()).toMatchObject({ status: "False", reason: "Rejected" });
  const everything = JSON.stringify([await database(), logged, await platform.api.bundles.list.query({ org })]);
  for (const form of [marker, btoa(marker), Buffer.from(marker).toString("hex")])
    expect(everything).not.toContain(form);

  await removeBundle(platform, "mixed");
  expect((await shop.get(`${configMaps}/theirs`)).data).toEqual({ key: "theirs" });
  expect(await shop.get(`${configMaps}/fine`)).toBeUndefined();
  await eventually(async () => (await shop.condition()).status === "True");
});

it("reports a field that another applier claims, and an object that two bundles have", async () => {
  await create("first", [configMap("claimed"), configMap("shared")]);
  await untilBundle(platform, "first", "applied");
  const { uid } = (await shop.get(`${configMaps}/shared`)).metadata;
  const flags = ["apply", "--server-side", "--force-conflicts", "--field-manager=gitops", "-f", "-"];
  await kubectl(shop.kubeconfig, flags, { stdin: manifestOf(configMap("claimed", { key: "gitops" })) });
  await create("second", [configMap("shared", { key: "second" })]);
  await untilBundle(platform, "first", "failed");
  await untilBundle(platform, "second", "failed");
  expect((await shop.results("bundle/first"))["ConfigMap/claimed"]).toMatchObject({
    state: "conflict",
    message: expect.stringContaining('"gitops" also applies .data.key'),
  });
  expect((await shop.get(`${configMaps}/claimed`)).data).toEqual({ key: "gitops" });
  expect((await shop.results("bundle/second"))["ConfigMap/shared"].message).toContain("belongs to bundle/first");

  await removeBundle(platform, "first");
  await untilBundle(platform, "second", "applied");
  expect(await shop.get(`${configMaps}/shared`)).toMatchObject({ metadata: { uid }, data: { key: "second" } });
  await removeBundle(platform, "second");
});

it("follows a cluster's labels", async () => {
  const manifest = manifestOf(configMap("labelled"));
  const { warnings } = await platform.api.bundles.create.mutate({
    org,
    name: "web",
    manifest,
    selector: { team: "web" },
  });
  expect(warnings).toEqual([expect.stringContaining("No cluster matches")]);
  await platform.api.clusters.update.mutate({ ...shop.ref, labels: { team: "web", env: "test" } });
  await untilBundle(platform, "web", "applied");
  expect(await shop.get(`${configMaps}/labelled`)).toBeDefined();
  await platform.api.clusters.update.mutate({ ...shop.ref, labels: { team: "data" } });
  await untilBundle(platform, "web");
  expect(await shop.get(`${configMaps}/labelled`)).toBeUndefined();
});

it("writes as the author, and stops once the author is demoted, until another takes over", async () => {
  const author = await addPerson(platform, { org, role: "member" });
  await create("authored", [configMap("authored")], author.api);
  await untilBundle(platform, "authored", "applied");
  const lastWriter = () => shop.writes().findLast(({ objectRef }) => objectRef.name === "authored").user;
  expect(lastWriter().username).toBe(`airfield:${author.email}`);
  expect(lastWriter().groups).toContain("airfield:admins");
  expect(lastWriter().groups).not.toContain("system:masters");

  await platform.api.members.setRole.mutate({ org, member: author.id, role: "viewer" });
  await eventually(async () => (await shop.condition()).reason === "Held");
  await shop.edit(`${configMaps}/authored`, (map) => Object.assign(map.data, { key: "edited" }));
  await shop.idle();
  await applyCluster(services, shop.id);
  expect((await shop.get(`${configMaps}/authored`)).data).toEqual({ key: "edited" });

  await platform.api.bundles.update.mutate({ org, name: "authored" });
  await untilBundle(platform, "authored", "applied");
  expect((await shop.get(`${configMaps}/authored`)).data).toEqual({ key: "value" });
  expect(lastWriter().username).toBe(`airfield:${(await platform.api.me.get.query()).email}`);
});

it("holds the bundle of a revoked API key", async () => {
  const key = await platform.api.apiKeys.create.mutate({ org, name: "ci", role: "member" });
  await create("keyed", [configMap("keyed")], platform.clientFor(key.token));
  await untilBundle(platform, "keyed", "applied");
  await platform.api.apiKeys.revoke.mutate({ org, id: key.id });
  await eventually(async () => (await shop.sets())["bundle/keyed"].state === "held");
  expect(await shop.get(`${configMaps}/keyed`)).toBeDefined();
  await removeBundle(platform, "keyed");
  expect(await shop.get(`${configMaps}/keyed`)).toBeUndefined();
});

it("lets one applier in at a time, and prunes what one made just before it died", async () => {
  await shop.idle();
  await platform.stopWorkers();
  await create("crashed", [configMap("crashed")]);
  const { store } = services;
  const epoch = await store.applyLeases.acquire(shop.id, "another", 60);
  await applyCluster(services, shop.id);
  expect(await shop.get(`${configMaps}/crashed`)).toBeUndefined();
  await store.applyLeases.extend(shop.id, epoch, 0);

  const transaction = async (work) => {
    if (await shop.get(`${configMaps}/crashed`)) throw new StaleEpochError("The pass ends here, as in a crash.");
    return store.transaction(work);
  };
  await applyCluster({ ...services, store: { ...store, transaction } }, shop.id);
  expect(await shop.get(`${configMaps}/crashed`)).toBeDefined();
  expect((await shop.results("bundle/crashed"))["ConfigMap/crashed"].state).toBe("pending");

  await platform.api.bundles.delete.mutate({ org, name: "crashed" });
  // The lease of a worker that was killed, which nobody gives back.
  await store.applyLeases.acquire(shop.id, "killed", 2);
  platform.startWorker();
  await eventually(async () => !(await shop.get(`${configMaps}/crashed`)));
});

it("does not take over an object that the tenant makes between the read and the write", async () => {
  await shop.idle();
  await platform.stopWorkers();
  await create("raced", [configMap("raced")]);
  const { TenantApi } = await import("@airfield/k8s");
  const { apply } = TenantApi.prototype;
  TenantApi.prototype.apply = async function (...input) {
    await shop.send("POST", configMaps, configMap("raced", { key: "theirs" }));
    return apply.apply(this, input);
  };
  await applyCluster(services, shop.id).finally(() => Object.assign(TenantApi.prototype, { apply }));
  platform.startWorker();
  await eventually(async () => (await shop.results("bundle/raced"))["ConfigMap/raced"].state === "conflict");
  expect((await shop.get(`${configMaps}/raced`)).data).toEqual({ key: "theirs" });
});
