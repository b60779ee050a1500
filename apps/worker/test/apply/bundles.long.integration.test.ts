import { applyCluster } from "@airfield/reconciler";
import { eventually, kubectl, startPlatform } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { closeWorkerServices, openWorkerServices } from "../../src/worker.ts";
import { configMaps } from "../support.ts";
import {
  bundlesOf,
  configMap,
  createTenant,
  definition,
  dumpDatabase,
  manifestOf,
  namespace,
  org,
  removeAllBundles,
  removeBundle,
  untilBundle,
} from "./tenant.ts";

let platform, shop, services, create, update;

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_DRIFT_INTERVAL: "1h" } });
  ({ create, update } = bundlesOf(platform));
  services = openWorkerServices(platform.workerOptions);
  shop = await createTenant(platform, "shop");
  await shop.idle();
});
afterEach(() => removeAllBundles(platform));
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

  it("is applied with no refused write, repaired, pruned and removed, and the tenant's own objects stay", async () => {
    const earlier = shop.writes().length;
    await create("big", [...widgets, ...maps, ...last]);
    const { clusters } = await untilBundle(platform, "big", "applied");
    expect(clusters[0]).toMatchObject({ total: 506, applied: 506, failed: 0 });
    expect((await names(inBig)).filter((name) => name.startsWith("map-"))).toHaveLength(500);
    const { items } = await shop.get(widgetsPath);
    expect(items.map(({ spec }) => spec.size)).toEqual([1, 2, 3]);
    expect(items[0].metadata.managedFields).toMatchObject([{ manager: "airfield", operation: "Apply" }]);
    const own = shop
      .writes()
      .slice(earlier)
      .filter(({ user }) => user.username.startsWith("airfield:"));
    expect(own.map(({ responseStatus }) => responseStatus.code)).toEqual(Array(506).fill(201));

    const query = { ...shop.ref, set: "bundle/big", limit: 500 };
    const first = await platform.api.clusters.objects.query(query);
    const second = await platform.api.clusters.objects.query({ ...query, cursor: first.nextCursor });
    expect(new Set([...first.items, ...second.items].map(({ kind, name }) => `${kind}/${name}`)).size).toBe(506);

    // Applying it again writes nothing, in the cluster or in Postgres.
    await shop.idle();
    await platform.stopWorkers();
    const converged = [shop.writes().length, await dumpDatabase(platform)];
    await applyCluster(services, shop.id);
    expect([shop.writes().length, await dumpDatabase(platform)]).toEqual(converged);
    platform.startWorker();

    // Only what drifted is written to, and what others added stays.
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
    // The new worker's first apply may repair the widget, having read a map before its edit.
    await eventually(async () => expect(await data()).toEqual(repaired));
    await shop.idle();
    expect(await data()).toEqual(repaired);
    const written = shop.writes().slice(before);
    expect(new Set(written.map(({ objectRef }) => objectRef.name))).toEqual(
      new Set(["map-1", "map-2", "map-499", "widget-1"]),
    );
    expect((await shop.results("bundle/big"))["ConfigMap/map-1"].message).toMatch(/^Repaired/);

    // What left the bundle is pruned, but not a copy that the tenant put in its place.
    const copied = await shop.get(`${inBig}/map-7`);
    await shop.send("DELETE", `${inBig}/map-7`);
    await shop.send("POST", inBig, {
      metadata: { name: "map-7", annotations: copied.metadata.annotations },
      data: copied.data,
    });
    await update("big", [widgets[0], ...maps.slice(0, 2), ...last]);
    await untilBundle(platform, "big", "applied");
    expect((await names(inBig)).filter((name) => name.startsWith("map-"))).toEqual(["map-0", "map-1", "map-7"]);
    expect(await names(widgetsPath)).toEqual(["widget-1"]);

    // A namespace and a CRD that hold the tenant's own objects are kept.
    await shop.send("POST", widgetsPath, { apiVersion: "example.test/v1", kind: "Widget", metadata: { name: "own" } });
    await removeBundle(platform, "big");
    expect(await names(widgetsPath)).toEqual(["own"]);
    expect((await shop.get("/api/v1/namespaces/big")).status.phase).toBe("Active");
    expect(await shop.get(`${inBig}/map-0`)).toBeUndefined();
    const kept = await platform.api.events.list.query({ org, type: "cluster.object_kept" });
    expect(kept.items.map((event) => event.data.message).sort()).toEqual([
      expect.stringMatching(/^CustomResourceDefinition widgets.example.test .* Widget big\/own/),
      expect.stringMatching(/^Namespace big .* ConfigMap big\/map-7/),
    ]);
  });
});

it.each([
  ["kind", { kind: "PersistentVolumeClam" }],
  ["group", { apiVersion: "core.k8s.io/v1" }],
])("keeps a claim whose %s is misspelt, until the bundle is deleted with its claims", async (name, slip) => {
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
  await removeBundle(platform, name, { deleteClaims: true });
  expect(await isLive()).toBe(false);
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

it("does not take over an object that the tenant makes between the read and the write", async () => {
  await shop.idle();
  await platform.stopWorkers();
  await create("raced", [configMap("raced")]);
  const { TenantApi } = await import("@airfield/k8s");
  const { apply } = TenantApi.prototype;
  TenantApi.prototype.apply = async function (...input) {
    if (!input[1]?.dryRun) await shop.send("POST", configMaps, configMap("raced", { key: "theirs" }));
    return apply.apply(this, input);
  };
  await applyCluster(services, shop.id).finally(() => Object.assign(TenantApi.prototype, { apply }));
  platform.startWorker();
  await eventually(async () => (await shop.results("bundle/raced"))["ConfigMap/raced"].state === "conflict");
  expect((await shop.get(`${configMaps}/raced`)).data).toEqual({ key: "theirs" });
});
