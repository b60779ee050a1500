import { KubernetesError, refOf } from "@airfield/k8s";
import { startSimulation } from "@airfield/testkit/simulation";
import { afterEach, beforeEach, expect, it } from "vitest";
import { backUp } from "../backups/simulated.ts";
import { helmHook } from "./helm-hooks.ts";
import { annotated, claim, departuresOf, workload } from "./removal.ts";
import { bundlesOf, configMap, definition, manifestOf, namespace, org } from "./tenant.ts";

const ref = { org, name: "shop" };
const keep = { "helm.sh/resource-policy": "keep" };
const argo = (options) => ({ "argocd.argoproj.io/sync-options": options });
const operator = workload("Deployment", "operator");
const widget = (name, metadata = {}) => ({
  apiVersion: "example.test/v1",
  kind: "Widget",
  metadata: { name, namespace: "default", ...metadata },
});
const guarded = widget("guarded", { finalizers: ["example.test/clean-up"] });
let sim, id, tenant, create, update;

beforeEach(async () => {
  sim = await startSimulation();
  ({ id } = await sim.api.clusters.create.mutate({ ...ref, labels: { team: "web" } }));
  await sim.ready(ref.name);
  tenant = sim.tenant(id);
  ({ create, update } = bundlesOf(sim));
});
afterEach(() => sim.close());

const live = (object) => tenant.objects.get(refOf(object));
const namesLeft = (objects) => objects.filter(live).map(({ metadata }) => metadata.name);
const ownedBy = (object, owner) => {
  const ownerReferences = [{ ...refOf(owner), uid: live(owner).metadata.uid }];
  return { ...object, metadata: { ...object.metadata, ownerReferences } };
};

async function standing(name) {
  await sim.advance("3s", { every: "1s" });
  return (await sim.api.bundles.list.query({ org })).items.find((bundle) => bundle.name === name)?.clusters[0];
}

async function install(name, objects, selector) {
  if (selector) await sim.api.bundles.create.mutate({ org, name, selector, manifest: manifestOf(...objects) });
  else await create(name, objects);
  expect(await standing(name)).toMatchObject({ state: "applied" });
}

async function remove(name, options) {
  await sim.api.bundles.delete.mutate({ org, name, ...options });
  return standing(name);
}

it("tells a prune from a deletion by Argo CD's marks, and keeps claims when labels change", async () => {
  const marked = (name, option) => annotated(configMap(name), argo(`${option}=false`));
  const dropped = [marked("pruned-kept", "Prune"), marked("pruned", "Delete")];
  const staying = [marked("deleted", "Prune"), marked("deleted-kept", "Delete"), claim("data")];
  await install("web", [...dropped, ...staying], { team: "web" });
  await update("web", staying);
  await standing("web");
  await sim.api.clusters.update.mutate({ ...ref, labels: { team: "data" } });
  expect(await standing("web")).toBeUndefined();
  expect(namesLeft([...dropped, ...staying])).toEqual(["pruned-kept", "deleted-kept", "data"]);
});

it("obeys a mark that only a manifest has, which the cluster never got", async () => {
  const maps = ["pruned", "deleted", "unmarked"].map((name) => configMap(name));
  await install("late", [maps[0], maps[1], annotated(maps[2], keep)]);
  await update("late", maps);
  await standing("late");
  await update("late", [annotated(maps[0], keep), maps[1], maps[2]]);
  await update("late", [annotated(maps[1], keep)]);
  expect(await remove("late")).toBeUndefined();
  expect(namesLeft(maps)).toEqual(["pruned", "deleted"]);
});

it("lets no bundle delete what another took over from it, and then kept", async () => {
  await install("first", [configMap("passed")]);
  await update("first", [{ ...configMap("other"), kind: "ConfigMop" }]);
  await install("second", [annotated(configMap("passed"), argo("Delete=false"))]);
  await remove("second");
  await update("first", [configMap("other")]);
  expect(await standing("first")).toMatchObject({ state: "applied", total: 1 });
  expect(live(configMap("passed"))).toBeDefined();
});

it("keeps a namespace, a CRD, a volume and a resource for what they would take along", async () => {
  const data = annotated(claim("data", "shop"), keep);
  const volume = { apiVersion: "v1", kind: "PersistentVolume", metadata: { name: "disk" } };
  const holders = [
    namespace("shop"),
    definition("Widget"),
    widget("database"),
    { ...volume, spec: { claimRef: data.metadata } },
  ];
  await install("holders", [...holders, data, widget("empty"), claim("scratch")]);
  tenant.objects.put(ownedBy(annotated(claim("tables"), keep), widget("database")));
  expect(await remove("holders", { deleteClaims: true })).toBeUndefined();
  const { kept, deleted } = await departuresOf(sim, "holders");
  expect(deleted.map(({ name }) => name)).toEqual(["empty", "scratch"]);
  expect(Object.fromEntries(kept.map(({ name, reason }) => [name, reason]))).toEqual({
    data: "it is marked helm.sh/resource-policy=keep",
    database: "PersistentVolumeClaim default/tables would be deleted with it",
    disk: "it still holds PersistentVolumeClaim shop/data",
    shop: "it still holds PersistentVolumeClaim shop/data",
    "widgets.example.test": "it still holds Widget default/database",
  });
  expect(namesLeft([...holders, data, claim("tables")])).toHaveLength(6);
});

it("frees a StatefulSet's claims, and keeps one whose claim it owns through another object", async () => {
  const [direct, indirect] = ["direct", "indirect"].map((name) => workload("StatefulSet", name));
  await install("sets", [direct, indirect]);
  tenant.objects.put(ownedBy(claim("freed"), direct));
  tenant.objects.put(ownedBy(claim("held"), tenant.objects.put(ownedBy(configMap("between"), indirect))));
  expect(await remove("sets")).toBeUndefined();
  expect(namesLeft([direct, indirect, claim("freed"), claim("held")])).toEqual(["indirect", "freed", "held"]);
});

it("reports a stuck finalizer once, holds up no other set, and goes on when the object is marked", async () => {
  await install("stuck", [definition("Widget"), operator, guarded]);
  const message = expect.stringMatching(/^Widget default\/guarded: .* finalizer example.test\/clean-up/);
  expect(await remove("stuck")).toMatchObject({ state: "removing", message });
  await sim.advance("2m", { every: "10s" });
  expect(await standing("stuck")).toMatchObject({ state: "failed", message, total: 3 });

  const events = () => sim.sql(`SELECT type FROM "Event"`);
  const before = [await events(), [...tenant.writes]];
  await sim.advance("10m", { every: "30s" });
  expect([await events(), tenant.writes]).toEqual(before);
  await install("other", [configMap("other")]);
  expect(await remove("other")).toBeUndefined();
  expect(live(operator)).toBeDefined();

  tenant.objects.patch(refOf(guarded), { metadata: { annotations: keep } });
  await sim.advance("1m");
  expect(await standing("stuck")).toBeUndefined();
  expect(live(operator)).toBeUndefined();
});

it.each([
  ["no hook", []],
  ["a post-delete hook", [helmHook(configMap("farewell"), "post-delete")]],
])("leaves an operator with %s for the resources of another bundle that leaves with it", async (_, hooks) => {
  await install("operator", [definition("Widget"), operator, ...hooks], { team: "web" });
  await install("widgets", [guarded], { team: "web" });
  await sim.api.clusters.update.mutate({ ...ref, labels: { team: "data" } });
  expect((await standing("operator")).message).toContain("once Widget default/guarded of bundle/widgets is gone");
  expect(live(operator)).toBeDefined();
  tenant.objects.patch(refOf(guarded), { metadata: { finalizers: null } });
  await sim.advance("10s", { every: "1s" });
  expect(namesLeft([definition("Widget"), operator])).toEqual([]);
});

it("gets past the bundle's own webhook when that does not answer", async () => {
  const webhook = {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name: "widgets" },
  };
  const objects = [definition("Widget"), operator, webhook, widget("checked")];
  await install("dead", objects);
  tenant.intercept(({ method, path }) => {
    if (method !== "DELETE" || !path.endsWith("/widgets/checked") || !live(webhook)) return;
    throw new KubernetesError(500, "InternalError", 'failed calling webhook "widgets.example.test": no endpoints');
  });
  expect(await remove("dead")).toBeUndefined();
  expect(namesLeft(objects)).toEqual([]);
});

it("rests, and says so once, while a dead webhook of the bundle cannot be deleted", async () => {
  const webhook = {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name: "widgets", finalizers: ["example.test/clean-up"] },
  };
  await install("dead", [definition("Widget"), webhook, widget("checked")]);
  let tries = 0;
  tenant.intercept(({ method, path }) => {
    if (method !== "DELETE" || !path.endsWith("/widgets/checked") || ++tries > 30) return;
    throw new KubernetesError(500, "InternalError", 'failed calling webhook "widgets.example.test": no endpoints');
  });
  await remove("dead");
  await sim.advance("4s", { every: "1s" });
  expect(await sim.sql(`SELECT FROM "Event" WHERE type = 'cluster.object_failed'`)).toHaveLength(1);
  expect(await standing("dead")).toMatchObject({ state: "failed", message: expect.stringContaining("no endpoints") });
  expect(tries).toBeLessThan(20);
  await sim.advance("4m", { every: "30s" });
  const { items } = await sim.api.events.list.query({ org, type: "cluster.object_failed" });
  expect(items.map(({ data }) => data.objects[0].name).toSorted()).toEqual(["checked", "widgets"]);
});

it("deletes a namespace that owns what it holds", async () => {
  await install("owning", [namespace("team")]);
  const settings = { ...configMap("settings"), metadata: { name: "settings", namespace: "team" } };
  tenant.objects.put(ownedBy(settings, namespace("team")));
  expect(await remove("owning")).toBeUndefined();
  expect(live(namespace("team"))).toBeUndefined();
});

it("replaces nothing that owns a claim through another object", async () => {
  const sized = (size) => ({ ...widget("database"), spec: { size } });
  await install("owner", [definition("Widget"), sized(1)]);
  const between = tenant.objects.put(ownedBy(workload("StatefulSet", "between"), sized(1)));
  tenant.objects.put(ownedBy(claim("tables"), between));
  tenant.intercept(({ method, path }) => {
    if (method === "PATCH" && path.endsWith("/widgets/database") && live(sized(1)))
      throw new KubernetesError(422, "Invalid", "spec.size is immutable");
  });
  const manifest = manifestOf(definition("Widget"), sized(2));
  await sim.api.bundles.update.mutate({ org, name: "owner", manifest, replace: ["Widget/default/database"] });
  expect((await standing("owner")).message).toContain("PersistentVolumeClaim default/tables would be deleted with it");
  expect(live(sized(1)).spec.size).toBe(1);
});

it("goes on listing a resource while discovery fails or its CRD serves no version", async () => {
  tenant.objects.put(definition("Widget"));
  await install("unseen", [widget("unseen")]);
  const stop = tenant.intercept(({ path }) => {
    if (path === "/apis/example.test/v1") throw new KubernetesError(503, "", "HTTP 503");
  });
  expect(await remove("unseen")).toMatchObject({ state: "failed", total: 1 });
  stop();
  const { versions } = definition("Widget").spec;
  tenant.objects.patch(refOf(definition("Widget")), { spec: { versions: [{ ...versions[0], served: false }] } });
  await sim.advance("1m");
  expect((await standing("unseen")).message).toContain("widgets.example.test serves no version");
  tenant.objects.patch(refOf(definition("Widget")), { spec: { versions: [{ ...versions[0], name: "v2" }] } });
  await sim.advance("1m");
  expect(await standing("unseen")).toBeUndefined();
  expect(live(widget("unseen"))).toBeUndefined();
});

it("names each of 2,000 objects in a few events", async () => {
  const objects = Array.from({ length: 2000 }, (_, index) => (index < 300 ? claim : configMap)(`object-${index}`));
  await install("big", objects);
  expect(await remove("big")).toBeUndefined();
  const { kept, deleted } = await departuresOf(sim, "big");
  expect([kept.length, new Set(deleted.map(({ name }) => name)).size, deleted.length]).toEqual([300, 1700, 1700]);
  expect(await sim.sql(`SELECT id FROM "Event" WHERE type LIKE 'cluster.object%'`)).toHaveLength(9);
});

it("has a restore prune nothing that was kept, or that may have been since the backup", async () => {
  await install("app", [configMap("wanted"), annotated(configMap("kept"), keep)]);
  await update("app", [configMap("wanted")]);
  await standing("app");
  const { annotations, managedFields } = live(configMap("wanted")).metadata;
  const stored = (kind, name, marks) => {
    const managers = [{ ...managedFields[0], apiVersion: "v1" }];
    const metadata = { name, namespace: "default", annotations: { ...annotations, ...marks }, managedFields: managers };
    return [`${kind.toLowerCase()}s/default/${name}`, JSON.stringify({ apiVersion: "v1", kind, metadata })];
  };
  const keptMark = { "airfield/set": live(configMap("kept")).metadata.annotations["airfield/set"] };
  const entries = [
    stored("ConfigMap", "kept", keptMark),
    stored("PersistentVolumeClaim", "data"),
    stored("RoleBinding", "marked", argo("Delete=false")),
    stored("RoleBinding", "unmarked"),
  ];
  await sim.data(id).put(Object.fromEntries(entries));
  const backupId = (await backUp(sim, ref.name)).id;
  const { preview } = await sim.api.backups.restore.mutate({ ...ref, backupId, dryRun: true });
  expect(preview.pruned.map(({ name }) => name)).toEqual(["unmarked"]);
});
