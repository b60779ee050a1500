import { readFileSync } from "node:fs";
import { EtcdClient } from "@airfield/etcd";
import { eventually, startEtcd, startPlatform, tenantClient } from "@airfield/testkit";
import { expect, onTestFinished } from "vitest";
import { untilReaped } from "../datastores/support.ts";
import { filesOf, kubeconfigOf, org, statusOf } from "../support.ts";
import { followConfigMaps, startWriter } from "./clients.ts";
import { prefixOf, straysIn } from "./support.ts";

export const name = "shop";
export const definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

export async function send(client, method, path, body) {
  const response = await client.send(method, path, body);
  expect(response.status, response.body).toBeLessThan(300);
  return JSON.parse(response.body);
}

/** A namespace and a CRD of one test's own, with a ConfigMap `kept`, a Secret, an Event and a custom resource. */
export async function fillNamespace(client, namespace) {
  const base = `/api/v1/namespaces/${namespace}`;
  const configMaps = `${base}/configmaps`;
  const group = `${namespace}.example.test`;
  const widgets = `/apis/${group}/v1/widgets`;
  const itemsOf = async (path, through = client) => (await send(through, "GET", path)).items;
  const space = {
    base,
    configMaps,
    addConfigMap: (of) => send(client, "POST", configMaps, { metadata: { name: of }, data: { of } }),
    namesOfConfigMaps: async () => (await itemsOf(configMaps)).map(({ metadata }) => metadata.name),
    password: async (through = client) => atob((await send(through, "GET", `${base}/secrets/password`)).data.word),
    /** Each of them, apart from where it stands in the store's history. */
    async objects(through = client) {
      const own = `/api/v1/namespaces?fieldSelector=metadata.name=${namespace}`;
      const lists = [own, configMaps, `${base}/secrets`, `${base}/events`, widgets];
      const items = (await Promise.all(lists.map((path) => itemsOf(path, through)))).flat();
      return items.map((item) => ({ ...item, metadata: { ...item.metadata, resourceVersion: "" } }));
    },
  };
  await send(client, "POST", "/api/v1/namespaces", { metadata: { name: namespace } });
  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }];
  await send(client, "POST", definitions, {
    metadata: { name: `widgets.${group}` },
    spec: { group, scope: "Cluster", names: { kind: "Widget", plural: "widgets" }, versions },
  });
  await space.addConfigMap("kept");
  await send(client, "POST", `${base}/secrets`, { metadata: { name: "password" }, stringData: { word: "hunter2" } });
  const involvedObject = { kind: "ConfigMap", namespace };
  await send(client, "POST", `${base}/events`, { metadata: { name: "noted" }, involvedObject });
  const widget = { apiVersion: `${group}/v1`, kind: "Widget", metadata: { name } };
  await eventually(() => send(client, "POST", widgets, widget));
  await eventually(async () => (await space.namesOfConfigMaps()).includes("kube-root-ca.crt"));
  return space;
}

/** One running control plane and two stores. It is on either, so that tests can come in any order. */
export async function startShop({ settings, wrapRuntime, afterEffect }) {
  const [platform, east] = await Promise.all([
    startPlatform({ worker: false, settings: { AIRFIELD_DATASTORE_CHECK_INTERVAL: "1s", ...settings }, wrapRuntime }),
    startEtcd(),
  ]);
  platform.startWorker({ afterEffect });
  await platform.api.clusters.create.mutate({ org, name });
  const { id } = await platform.ready(name);
  await platform.api.admin.datastores.add.mutate({ name: "east", ...east.connection });
  const kubeconfig = await kubeconfigOf(platform, name);
  const client = tenantClient(kubeconfig);
  const stores = { local: platform.etcd, east };
  const storeName = async () => (await statusOf(platform, name)).datastore.name;
  const shop = {
    id,
    platform,
    kubeconfig,
    client,
    store: async () => stores[await storeName()],
    otherStoreName: async () => ((await storeName()) === "local" ? "east" : "local"),
    async untilNothingIsLeftOver() {
      const prefix = await prefixOf(platform, name);
      const used = await shop.store();
      for (const etcd of Object.values(stores))
        await eventually(async () => expect(await straysIn(etcd, etcd === used ? [prefix] : [])).toEqual([]));
      await untilReaped(platform);
    },
    close: () => platform.close().then(() => east.close()),
  };
  return shop;
}

export async function expectUnliftablePause({ id, platform, client, store }, { configMaps, namesOfConfigMaps }) {
  await eventually(async () => {
    const { body } = await client.send("POST", configMaps, { metadata: { name: "refused" } });
    expect(body).toContain("Airfield has paused writes");
  });
  for (const kind of ["validatingwebhookconfigurations", "validatingadmissionpolicies"]) {
    const { status } = await client.send("DELETE", `/apis/admissionregistration.k8s.io/v1/${kind}`);
    expect(status).toBeGreaterThanOrEqual(400);
  }
  expect((await client.send("DELETE", `${configMaps}/kept`)).status).toBeGreaterThanOrEqual(400);
  expect(await namesOfConfigMaps()).toContain("kept");

  // What no authorizer sees, such as the API server's own writes, is refused by the datastore.
  const { path } = filesOf(platform, id).files.find((file) => file.path.includes("datastore-client"));
  const pem = readFileSync(path, "utf8");
  const asApiServer = new EtcdClient({ ...(await store()).connection, client: { certificate: pem, privateKey: pem } });
  const key = `${await prefixOf(platform, name)}configmaps/${configMaps.split("/").at(-2)}/kept`;
  expect(await asApiServer.call((etcd) => etcd.get(key).exists())).toBe(true);
  await expect(asApiServer.call((etcd) => etcd.delete().key(key).exec())).rejects.toThrow(/denied/i);
  asApiServer.close();
}

/** Runs `moves` while one client writes and another watches. No acknowledged write may be lost or undone. */
export async function expectNothingLostBy(shop, space, moves) {
  const writer = startWriter(shop.client, space.configMaps);
  const watcher = followConfigMaps(shop.client, space.configMaps);
  onTestFinished(() => Promise.all([writer.stop(), watcher.stop()]));
  for (const move of moves) {
    await writer.progress();
    await move();
  }
  await writer.progress();

  const { present, deleted, versions } = await writer.stop();
  const stored = await space.namesOfConfigMaps();
  expect(present.filter((written) => !stored.includes(written))).toEqual([]);
  expect(deleted.filter((gone) => stored.includes(gone))).toEqual([]);
  expect(versions).toEqual(versions.toSorted((a, b) => a - b));
  const own = stored.filter((each) => each !== "kube-root-ca.crt");
  await eventually(() => expect(Object.keys(watcher.view()).sort()).toEqual(own.sort()));
  expect(watcher.versions).toEqual(watcher.versions.toSorted((a, b) => a - b));
  expect(await space.password()).toBe("hunter2");
  await shop.untilNothingIsLeftOver();
}
