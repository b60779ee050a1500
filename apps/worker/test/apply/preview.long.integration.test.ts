import { isDeepStrictEqual } from "node:util";
import { eventually, startPlatform } from "@airfield/testkit";
import { packChart } from "@airfield/testkit/charts";
import { addPerson } from "@airfield/testkit/identity";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import {
  configMap,
  createTenant,
  definition,
  dumpDatabase,
  manifestOf,
  namespace,
  org,
  removeAllBundles,
  untilBundle,
} from "./tenant.ts";

const secret = "correct-horse-battery";
const collections = {
  Namespace: "/api/v1/namespaces",
  ConfigMap: "/api/v1/configmaps",
  Secret: "/api/v1/secrets",
  PersistentVolumeClaim: "/api/v1/persistentvolumeclaims",
  Deployment: "/apis/apps/v1/deployments",
  CustomResourceDefinition: "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
  Widget: "/apis/example.test/v1/widgets",
};
let platform, shop;

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_DRIFT_INTERVAL: "1h" } });
  shop = await createTenant(platform, "shop", { labels: { env: "test" } });
  await shop.idle();
});
afterEach(() => removeAllBundles(platform));
afterAll(async () => {
  shop?.close();
  await platform?.close();
});

const object = (apiVersion, kind, name, fields, where = "default") => ({
  apiVersion,
  kind,
  metadata: { name, namespace: where },
  ...fields,
});
const widget = (name, spec) => object("example.test/v1", "Widget", name, { spec }, "fresh");
const password = (value) => object("v1", "Secret", "login", { stringData: { password: value } });
const claim = object("v1", "PersistentVolumeClaim", "data", {
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
});

function deployment(name, { app = name, image = "web:1", where = "default", replicas = 0 } = {}) {
  const template = { metadata: { labels: { app } }, spec: { containers: [{ name: "web", image }] } };
  return object(
    "apps/v1",
    "Deployment",
    name,
    { spec: { replicas, selector: { matchLabels: { app } }, template } },
    where,
  );
}

/** The objects that a bundle has marked, by `Kind/name`. */
async function snapshot() {
  const found = new Map();
  for (const [kind, path] of Object.entries(collections)) {
    for (const { metadata, status: _, ...content } of (await shop.get(path))?.items ?? []) {
      const mark = metadata.annotations?.["airfield/set"] ?? "";
      if (!mark.includes("bundle/") || metadata.deletionTimestamp) continue;
      found.set(`${kind}/${metadata.name}`, { uid: metadata.uid, kept: mark.startsWith("kept/"), content });
    }
  }
  return found;
}

function differences(before, after) {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((title) => {
    const [was, is] = [before.get(title), after.get(title)];
    const action = !was ? "create" : !is ? "delete" : was.uid !== is.uid ? "replace" : is.kept ? "keep" : "change";
    return isDeepStrictEqual(was, is) ? [] : `${action} ${title}`;
  });
}

const linesOf = ({ objects }) => objects.map(({ action, kind, name }) => `${action} ${kind}/${name}`);
const named = ({ objects }, name) => objects.find((each) => each.name === name);

async function preview(verb, input, api = platform.api) {
  const earlier = shop.writes().length;
  const { previews } = await api.bundles[verb].mutate({ org, name: "app", ...input, dryRun: true });
  const sent = shop
    .writes()
    .slice(earlier)
    .filter(({ user }) => user.username.startsWith("airfield:"));
  // The dry run of a deletion says so in its body, which is not logged.
  expect(sent.filter(({ verb }) => verb !== "delete")).toEqual([]);
  expect(JSON.stringify(previews)).not.toMatch(new RegExp(`${secret}|${btoa(secret)}`));
  return previews.find(({ cluster }) => cluster === "shop");
}

/** Previews a change, sees that nothing has happened, makes it, and compares. */
async function previewAndDo(verb, input, ...states) {
  const before = await snapshot();
  const foreseen = await preview(verb, input);
  expect(foreseen.unknown).toBeNull();
  expect(await snapshot()).toEqual(before);

  await platform.api.bundles[verb].mutate({ org, name: "app", ...input });
  if (verb === "delete")
    await eventually(async () => (await platform.api.bundles.list.query({ org })).items.length === 0);
  else await untilBundle(platform, "app", ...states);
  const writes = foreseen.objects.filter(
    ({ action, message }) => !/^(refuse|run)$/.test(action) && !/waits for|once every/.test(message),
  );
  const hooks = foreseen.objects.filter(({ action }) => action === "run").map(({ kind, name }) => ` ${kind}/${name}`);
  const happened = differences(before, await snapshot());
  const ordinary = happened.filter((line) => !hooks.some((hook) => line.endsWith(hook)));
  expect(ordinary.sort()).toEqual(linesOf({ objects: writes }).sort());
  if (states.length > 0) {
    const failed = (await platform.api.clusters.objects.query({ ...shop.ref, set: "bundle/app", failed: true })).items;
    const refused = foreseen.objects.filter(({ action }) => action === "refuse");
    expect(failed.map(({ name }) => name).sort()).toEqual(refused.map(({ name }) => name).sort());
  }
  return { ...foreseen, happened };
}

it("foresees a bundle's whole life", async () => {
  const steady = [namespace("fresh"), configMap("inside", { key: "value" }, "fresh")];
  const first = [
    ...steady,
    definition("Widget"),
    widget("one", { size: 1 }),
    configMap("old"),
    password("first"),
    claim,
    deployment("web"),
    deployment("api"),
  ];
  const made = await previewAndDo("create", { cluster: "shop", manifest: manifestOf(...first) }, "applied");
  expect(made.objects.map(({ action }) => action)).toEqual(first.map(() => "create"));
  expect([named(made, "fresh").namespace, named(made, "one").namespace]).toEqual([null, "fresh"]);

  await eventually(async () => {
    const { items } = await platform.api.clusters.objects.query({ ...shop.ref, set: "bundle/app" });
    expect(items.filter(({ health }) => health.state !== "healthy")).toMatchObject([{ name: "data" }]);
  });
  await shop.idle();
  const rows = await dumpDatabase(platform);
  expect(await preview("update", { manifest: manifestOf(...first) })).toMatchObject({
    objects: [],
    unchanged: first.length,
  });
  const now = await dumpDatabase(platform);
  for (const table of ["ManifestBundle", "BundleRevision", "BundleRelease", "ApplyJob", "AppliedObject", "Event"]) {
    expect(now[table], table).toEqual(rows[table]);
  }

  const coloured = definition("Widget");
  coloured.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.colour = { type: "string" };
  const second = [
    ...steady,
    coloured,
    widget("one", { size: 1, colour: "red" }),
    configMap("new"),
    password(secret),
    deployment("web", { image: "web:2" }),
    deployment("api", { app: "other" }),
  ];
  const stuck = await previewAndDo("update", { manifest: manifestOf(...second) }, "failed");
  expect(named(stuck, "api")).toMatchObject({ action: "refuse", replaceable: true });
  expect(named(stuck, "api").message).toMatch(/field is immutable\.$/);
  expect(named(stuck, "login").fields).toEqual(["data.password"]);
  expect(named(stuck, "web")).toMatchObject({
    fields: ["spec.template.spec.containers[0].image"],
    message: expect.stringContaining("waits for Deployment default/api"),
  });
  expect(named(stuck, "one")).toMatchObject({ action: "change", fields: ["spec.colour"] });

  const replaced = await previewAndDo("update", { replace: ["Deployment/default/api"] }, "applied");
  expect(linesOf(replaced)).toEqual([
    "delete ConfigMap/old",
    "replace Deployment/api",
    "keep PersistentVolumeClaim/data",
    "change Deployment/web",
    "change Widget/one",
  ]);

  const back = await previewAndDo("rollback", { revision: 1, replace: ["Deployment/default/api"] }, "applied");
  expect(linesOf(back)).toEqual(
    expect.arrayContaining(["delete ConfigMap/new", "create ConfigMap/old", "change Secret/login"]),
  );

  await shop.send("POST", "/api/v1/namespaces/fresh/configmaps", configMap("theirs", {}, "fresh"));
  expect(linesOf(await preview("delete", { deleteClaims: true }))).toContain("delete PersistentVolumeClaim/data");
  const leaving = await preview("update", { selector: { env: "none" } });
  const gone = await previewAndDo("delete", {});
  expect(leaving.objects).toEqual(gone.objects);
  expect(linesOf(gone).filter((line) => line.startsWith("keep"))).toEqual([
    "keep Namespace/fresh",
    "keep PersistentVolumeClaim/data",
  ]);
});

it("tells what a revision brings from what nothing does", async () => {
  await shop.send("POST", "/api/v1/namespaces/default/configmaps", configMap("taken"));
  const objects = [
    namespace("coming"),
    deployment("invalid", { where: "coming", replicas: -1 }),
    configMap("lost", {}, "nowhere"),
    configMap("taken"),
    object("example.test/v1", "Gadget", "unknown", {}),
  ];
  const foreseen = await preview("create", { cluster: "shop", manifest: manifestOf(...objects) });
  expect(
    Object.fromEntries(foreseen.objects.map(({ name, action, message }) => [name, `${action} ${message}`])),
  ).toEqual({
    coming: "create ",
    invalid: expect.stringMatching(/^refuse .*spec.replicas/),
    lost: expect.stringMatching(/^refuse .*not found/),
    taken: expect.stringMatching(/^refuse .*did not make it/),
    unknown: expect.stringMatching(/^refuse .*Add its CRD/),
  });
});

it("asks with the caller's own rights, also for what it would delete", async () => {
  const person = await addPerson(platform, { org, role: "member" });
  await platform.api.bundles.create.mutate({
    org,
    name: "app",
    cluster: "shop",
    manifest: manifestOf(configMap("first")),
  });
  await untilBundle(platform, "app", "applied");
  const policies = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic";
  const resourceRules = [{ apiGroups: [""], apiVersions: ["v1"], operations: ["*"], resources: ["configmaps"] }];
  const validations = [{ expression: `!request.userInfo.username.contains("${person.email}")` }];
  const metadata = { name: "not-you" };
  await shop.send("POST", `${policies}ies`, { metadata, spec: { matchConstraints: { resourceRules }, validations } });
  await shop.send("POST", `${policies}ybindings`, {
    metadata,
    spec: { policyName: "not-you", validationActions: ["Deny"] },
  });

  const change = { manifest: manifestOf(configMap("second")) };
  await eventually(async () =>
    expect(linesOf(await preview("update", change, person.api))).toEqual([
      "refuse ConfigMap/second",
      "refuse ConfigMap/first",
    ]),
  );
  expect(linesOf(await preview("update", change))).toEqual(["delete ConfigMap/first", "create ConfigMap/second"]);
});

it("foresees a chart's objects and hooks", async () => {
  const hook = (name, events) =>
    JSON.stringify({ ...configMap(name), metadata: { name, annotations: { "helm.sh/hook": events } } });
  const { archive } = await packChart("app", "1.0.0", {
    "templates/range.yaml": JSON.stringify({
      ...configMap("range"),
      metadata: { name: "range" },
      data: { range: "{{ .Values.range }}" },
    }),
    "templates/hooks.yaml": [
      hook("after", "post-install"),
      hook("before", "pre-install,pre-upgrade"),
      hook("last", "pre-delete"),
    ].join("\n---\n"),
  });
  const chart = { archive: archive.toString("base64") };
  const installed = await previewAndDo(
    "create",
    { cluster: "shop", chart, namespace: "charted", values: "range: <<cluster.podCidr>>" },
    "applied",
  );
  expect(linesOf(installed).slice(0, 3)).toEqual([
    "run ConfigMap/before",
    "run ConfigMap/after",
    "create Namespace/charted",
  ]);
  expect(installed.happened).toEqual(expect.arrayContaining(["create ConfigMap/before", "create ConfigMap/after"]));

  const upgraded = await previewAndDo("update", { values: "range: other" }, "applied");
  expect(linesOf(upgraded)).toEqual(["run ConfigMap/before", "change ConfigMap/range"]);
  expect(upgraded.happened).toContain("replace ConfigMap/before");
  expect((await previewAndDo("update", {}, "applied")).objects).toEqual([]);
  expect(linesOf(await previewAndDo("delete", {}))).toEqual(
    expect.arrayContaining(["run ConfigMap/last", "delete ConfigMap/after"]),
  );
});

it("lists all of 2,000 objects in a namespace that is yet to be made", async () => {
  const maps = Array.from({ length: 1999 }, (_, index) => configMap(`map-${index}`, { key: "value" }, "many"));
  const foreseen = await preview("create", { cluster: "shop", manifest: manifestOf(namespace("many"), ...maps) });
  expect(foreseen).toMatchObject({ unknown: null, omitted: [], objects: { length: 2000 } });
});
