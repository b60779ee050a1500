import { readFileSync } from "node:fs";
import { eventually, kubectl, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { claim, departuresOf, workload } from "./removal.ts";
import { bundlesOf, configMap, createTenant, manifestOf, namespace, org, removeBundle, untilBundle } from "./tenant.ts";

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.yaml`, import.meta.url), "utf8");
const claims = "/api/v1/namespaces/default/persistentvolumeclaims";
const apps = "/apis/apps/v1/namespaces/default";
let platform, shop, create, update;

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_DRIFT_INTERVAL: "1h" } });
  ({ create, update } = bundlesOf(platform));
  shop = await createTenant(platform, "shop");
  await shop.idle();
});
afterAll(async () => {
  shop?.close();
  await platform?.close();
});

async function install(name, manifest) {
  await platform.api.bundles.create.mutate({ org, name, cluster: "shop", manifest });
  await untilBundle(platform, name, "applied");
}

/** Undefined for one that is gone or on its way out. */
async function uidOf(path) {
  const { uid, deletionTimestamp } = (await shop.get(path))?.metadata ?? {};
  return deletionTimestamp ? undefined : uid;
}

const titles = async (outcome, name) => (await departuresOf(platform, name))[outcome].map(({ title }) => title).sort();

it("keeps what is marked and claims, and a new bundle takes them up again", async () => {
  const bare = namespace("bare");
  const manifest = `${fixture("keep-claim")}\n---\n${manifestOf(claim("plain"), configMap("goes"), bare)}`;
  const paths = [`${claims}/orders-data`, `${claims}/plain`, "/api/v1/namespaces/bare"];
  await install("keeps", manifest);
  await kubectl(shop.kubeconfig, ["label", "namespace", "bare", "kustomize.toolkit.fluxcd.io/prune=disabled"]);
  const uids = await Promise.all(paths.map(uidOf));
  await removeBundle(platform, "keeps");
  expect(await Promise.all(paths.map(uidOf))).toEqual(uids);
  expect(await titles("deleted", "keeps")).toEqual(["ConfigMap default/goes"]);
  expect(await titles("kept", "keeps")).toEqual([
    "Namespace bare",
    "PersistentVolumeClaim default/orders-data",
    "PersistentVolumeClaim default/plain",
  ]);

  await install("keeps", manifest);
  expect(await Promise.all(paths.map(uidOf))).toEqual(uids);
  expect((await shop.get(paths[2])).metadata.annotations).toEqual({ "airfield/set": "bundle/keeps" });
  const deletion = await platform.cli("bundle delete keeps --delete-claims --yes --wait");
  expect(deletion).toMatchObject({ code: 0 });
  expect(await shop.get(`${claims}/plain`)).toBeUndefined();
  expect(await uidOf(paths[0])).toBe(uids[0]);
});

it("keeps a claim whose name is misspelt, and the claims that a StatefulSet would take along", async () => {
  const set = workload("StatefulSet", "db");
  Object.assign(set.spec, {
    persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" },
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim("data").spec }],
  });
  await install("stateful", manifestOf(set, claim("ledger")));
  await eventually(async () =>
    expect((await shop.get(`${claims}/data-db-0`)).metadata.ownerReferences).toHaveLength(1),
  );
  await update("stateful", [claim("legder")]);
  await untilBundle(platform, "stateful", "applied");
  expect(await uidOf(`${claims}/ledger`)).toBeDefined();
  expect(await shop.get(`${apps}/statefulsets/db`)).toBeUndefined();
  await eventually(async () => (await shop.get("/api/v1/namespaces/default/pods/db-0")) === undefined);
  const { metadata } = await shop.get(`${claims}/data-db-0`);
  expect([metadata.deletionTimestamp, metadata.ownerReferences]).toEqual([undefined, undefined]);
  expect(await titles("kept", "stateful")).toEqual([
    "PersistentVolumeClaim default/data-db-0",
    "PersistentVolumeClaim default/ledger",
  ]);
});

it("deletes a resource whose version is no longer served", async () => {
  await install("unserved", fixture("unserved-v1"));
  await platform.api.bundles.update.mutate({ org, name: "unserved", manifest: fixture("unserved-v2") });
  await untilBundle(platform, "unserved", "applied");
  expect((await shop.get("/apis/example.test/v1/gadgets")).items).toEqual([]);
  expect(await titles("deleted", "unserved")).toEqual(["Gadget default/old"]);
});

it("deletes an object that was last saved with a version that the cluster lacks", async () => {
  await install("beta", manifestOf(workload("Deployment", "beta")));
  await update("beta", [{ ...workload("Deployment", "beta"), apiVersion: "apps/v1beta1" }]);
  await untilBundle(platform, "beta", "failed");
  await update("beta", [configMap("beta")]);
  await untilBundle(platform, "beta", "applied");
  expect(await shop.get(`${apps}/deployments/beta`)).toBeUndefined();
});

it("leaves the operator until its resource is gone, and names the finalizer", async () => {
  const queue = "/apis/example.test/v1/namespaces/default/queues/orders";
  const parts = [
    `${apps}/deployments/queue-operator`,
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/queues.example.test",
  ];
  await install("queues", fixture("operator-and-resource"));
  const waited = await platform.cli("bundle delete queues --yes --wait --timeout 3s");
  expect(waited).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Queue default\/orders.*example.test\/clean-up/),
  });
  expect(await Promise.all(parts.map(uidOf))).toEqual([expect.any(String), expect.any(String)]);
  expect(Object.keys(await shop.results("bundle/queues"))).toHaveLength(3);

  await shop.edit(queue, ({ metadata }) => delete metadata.finalizers);
  await eventually(async () => (await titles("deleted", "queues")).length === 3);
  expect(await Promise.all(parts.map(shop.get))).toEqual([undefined, undefined]);
});

it("names an APIService that is down, and removes the namespace once it is gone", async () => {
  await install("spaced", manifestOf(namespace("spaced"), workload("Deployment", "web", "spaced")));
  await kubectl(shop.kubeconfig, ["apply", "-f", "-"], { stdin: fixture("dead-api") });
  const groups = async () => (await shop.get("/apis")).groups.map(({ name }) => name);
  await eventually(async () => expect(await groups()).toContain("figures.example.test"));
  try {
    await create("figures", [{ apiVersion: "figures.example.test/v1", kind: "Figure", metadata: { name: "one" } }]);
    await platform.api.bundles.delete.mutate({ org, name: "spaced" });
    for (const name of ["spaced", "figures"]) {
      const { clusters } = await untilBundle(platform, name, "failed");
      expect(clusters[0].message).toContain("The APIService v1.figures.example.test is not available");
    }
  } finally {
    await kubectl(shop.kubeconfig, ["delete", "-f", "-"], { stdin: fixture("dead-api") });
  }
  await removeBundle(platform, "figures");
  await eventually(async () => expect(await titles("deleted", "spaced")).toContain("Namespace spaced"));
  expect(await shop.get("/api/v1/namespaces/spaced")).toBeUndefined();
});

it("removes a bundle that holds its own dead APIService, without a failure", async () => {
  await install("own-api", `${fixture("dead-api")}\n---\n${manifestOf(namespace("own-api"))}`);
  expect(await platform.cli("bundle delete own-api --yes --wait")).toMatchObject({ code: 0 });
  expect(await shop.get("/api/v1/namespaces/own-api")).toBeUndefined();
});
