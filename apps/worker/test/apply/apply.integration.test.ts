import { readFileSync } from "node:fs";
import { eventually, startPlatform } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, expect, it } from "vitest";
import { configMaps } from "../support.ts";
import {
  bundlesOf,
  configMap,
  createTenant,
  definition,
  dumpDatabase,
  kubeSystem,
  namespace,
  org,
  removeAllBundles,
  removeBundle,
  untilBundle,
} from "./tenant.ts";

const { core, apps } = kubeSystem;
const network = { serviceCidrs: ["10.95.0.0/16", "fd00:95::/112"], podCidrs: ["10.244.0.0/16", "fd00:244::/56"] };
const fixture = (name) => readFileSync(new URL(`fixtures/${name}.yaml`, import.meta.url), "utf8");
const policies = "/apis/networking.k8s.io/v1/namespaces/default/networkpolicies";

const logged = [];
let platform, shop, create, update;

beforeAll(async () => {
  platform = await startPlatform({ worker: false, settings: { AIRFIELD_DRIFT_INTERVAL: "2s" } });
  const record = (fields, message) => logged.push(JSON.stringify([fields, String(fields.error), message]));
  const log = { debug: record, info: record, warn: record, error: record, child: () => log };
  platform.startWorker({ log });
  ({ create, update } = bundlesOf(platform));
  shop = await createTenant(platform, "shop", { spec: { network: { ...network, clusterDomain: "shop.local" } } });
});
afterEach(() => removeAllBundles(platform));
afterAll(async () => {
  shop?.close();
  await platform?.close();
});

it("keeps the join settings, CoreDNS and kube-proxy in a new cluster", async () => {
  await eventually(async () => expect(await shop.condition()).toMatchObject({ status: "True" }));
  expect(Object.keys(await shop.sets())).toEqual(["join", "kube-proxy", "coredns"]);
  expect((await shop.get(`${core}/services/kube-dns`)).spec.clusterIPs).toEqual(["10.95.0.10", "fd00:95::a"]);
  expect((await shop.get(`${core}/configmaps/coredns`)).data.Corefile).toContain("kubernetes shop.local ");
  expect((await shop.get(`${apps}/daemonsets/kube-proxy`)).spec.template.spec.containers[0].image).toBe(
    "registry.k8s.io/kube-proxy:v1.34.3",
  );
  // The controllers' pods pass validation and admission too.
  await eventually(async () => (await shop.get(`${core}/pods`)).items.length === 2);
});

it("repairs drift without being asked, and writes nothing else meanwhile", async () => {
  await shop.idle();
  const before = shop.writes().length;
  await shop.send("DELETE", `${core}/configmaps/kube-proxy`);
  await eventually(async () => Boolean(await shop.get(`${core}/configmaps/kube-proxy`)));
  await shop.idle();
  const written = shop.writes().slice(before);
  expect(written.map(({ objectRef }) => `${objectRef.resource}/${objectRef.name}`)).toEqual(["configmaps/kube-proxy"]);
});

it("applies a namespace and a CRD before what needs them, and removes both once they hold nothing else", async () => {
  const gadget = { apiVersion: "example.test/v1", kind: "Gadget", metadata: { name: "one", namespace: "small" } };
  await create("small", [gadget, definition("Gadget"), namespace("small")]);
  await untilBundle(platform, "small", "applied");
  expect(await shop.get("/apis/example.test/v1/namespaces/small/gadgets/one")).toBeDefined();
  await removeBundle(platform, "small");
  expect((await shop.get("/api/v1/namespaces/small"))?.status.phase).not.toBe("Active");
  await eventually(
    async () => !(await shop.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/gadgets.example.test")),
  );
});

it("removes nothing for a revision that does not apply until a later one has, and holds up no other bundle", async () => {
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

it("gives each object its own result, and lets no value of the bundle out", async () => {
  const marker = "hunter2-Do-Not-Show";
  const secret = (name, fields) => ({ apiVersion: "v1", kind: "Secret", metadata: { name }, ...fields });
  await shop.send("POST", configMaps, configMap("theirs", { key: "theirs" }));
  const sound = [secret("sound", { stringData: { password: marker } }), configMap("fine")];
  await create("mixed", sound);
  await untilBundle(platform, "mixed", "applied");
  await update("mixed", [
    ...sound,
    { ...configMap("invalid"), metadata: { name: "invalid", labels: { password: `${marker} ` } } },
    { ...configMap("mistyped"), data: { key: [marker] } },
    { ...configMap("misspelt"), datta: {} },
    { ...configMap("unknown"), apiVersion: "v2" },
    secret("broken", { data: { password: marker } }),
    configMap("theirs"),
  ]);
  await untilBundle(platform, "mixed", "failed");
  const results = await shop.results("bundle/mixed");
  expect(results).toMatchObject({
    "ConfigMap/invalid": { state: "rejected", message: expect.stringContaining("metadata.labels") },
    "ConfigMap/mistyped": { state: "rejected" },
    "ConfigMap/misspelt": { state: "rejected", message: expect.stringContaining("datta") },
    "ConfigMap/unknown": { state: "rejected", message: expect.stringContaining("Add its CRD") },
    "Secret/broken": { state: "rejected", message: expect.stringContaining("illegal base64") },
    "Secret/sound": { state: "applied", namespace: "default" },
    "ConfigMap/theirs": { state: "conflict", message: expect.stringContaining("did not make it") },
    "ConfigMap/fine": { state: "applied" },
  });
  expect((await shop.get("/api/v1/namespaces/default/secrets/sound")).data).toEqual({ password: btoa(marker) });
  expect(await shop.condition()).toMatchObject({ status: "False", reason: "Rejected" });
  const everything = JSON.stringify([
    await dumpDatabase(platform),
    logged,
    await platform.api.bundles.list.query({ org }),
  ]);
  for (const form of [marker, btoa(marker), Buffer.from(marker).toString("hex")])
    expect(everything).not.toContain(form);

  await removeBundle(platform, "mixed");
  expect((await shop.get(`${configMaps}/theirs`)).data).toEqual({ key: "theirs" });
  expect(await shop.get(`${configMaps}/fine`)).toBeUndefined();
  await eventually(async () => (await shop.condition()).status === "True");
});
