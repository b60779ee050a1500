import { eventually, kubectl, pidsOf, readKubeconfig, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { configMap, definition, manifestOf } from "../apply/tenant.ts";
import { remove, untilGone } from "../datastores/support.ts";
import { kubeconfigOf, org } from "../support.ts";
import { followConfigMaps } from "./clients.ts";
import {
  definitions,
  expectNothingLostBy,
  expectUnliftablePause,
  fillNamespace,
  name,
  send,
  startShop,
} from "./shop.ts";
import { backUp, restore, storedUnder, untilEnded } from "./support.ts";

let shop, platform, client;
let onFreeze;

beforeAll(async () => {
  shop = await startShop({ afterEffect: async (effect) => effect === "freeze the placement" && onFreeze?.() });
  ({ platform, client } = shop);
});
afterAll(() => shop?.close());

const rbac = "rbac.authorization.k8s.io";
const bindings = `/apis/${rbac}/v1/clusterrolebindings`;
const adminBinding = (user) => ({
  apiVersion: `${rbac}/v1`,
  kind: "ClusterRoleBinding",
  metadata: { name: user },
  roleRef: { apiGroup: rbac, kind: "ClusterRole", name: "cluster-admin" },
  subjects: [{ apiGroup: rbac, kind: "User", name: user }],
});
const statusesOf = (paths) => Promise.all(paths.map(async (path) => (await client.send("GET", path)).status));

/** Makes two bundles. `prune` takes a binding and a Secret out of one and deletes the other; `paths` are what goes. */
async function bundlesToPrune() {
  const { bundles } = platform.api;
  const core = "/api/v1/namespaces/default";
  const stays = configMap("bundled");
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "bundled" }, stringData: { a: "b" } };
  const create = (bundle, ...objects) =>
    bundles.create.mutate({ org, name: bundle, cluster: name, manifest: manifestOf(...objects) });
  await create("team", stays, secret, adminBinding("contractor"));
  await create("trial", definition("Trial"));
  const paths = [`${bindings}/contractor`, `${core}/secrets/bundled`, `${definitions}/trials.example.test`];
  await eventually(async () => expect(await statusesOf(paths)).toEqual([200, 200, 200]));
  const untilPruned = () =>
    eventually(async () =>
      expect(await statusesOf([...paths, `${core}/configmaps/bundled`])).toEqual([404, 404, 404, 200]),
    );
  async function prune() {
    await bundles.update.mutate({ org, name: "team", manifest: manifestOf(stays) });
    await bundles.delete.mutate({ org, name: "trial" });
    await untilPruned();
  }
  return { prune, untilPruned };
}

it("brings back every object after a wreck but those that bundles pruned, and a watching client catches up", async () => {
  const space = await fillNamespace(client, "wrecked");
  const bundles = await bundlesToPrune();
  await send(client, "POST", bindings, adminBinding("leaver"));
  await send(client, "POST", `${space.base}/serviceaccounts`, { metadata: { name: "robot" } });
  const { base, configMaps } = space;
  await Promise.all(["deleted", "changed"].map(space.addConfigMap));
  const original = await space.objects();
  const backup = await backUp(platform, name);

  const watcher = followConfigMaps(client, configMaps);
  onTestFinished(watcher.stop);
  await send(client, "PUT", `${configMaps}/changed`, { metadata: { name: "changed" }, data: { of: "the wreck" } });
  for (const path of ["configmaps/deleted", "secrets/password", "events/noted"])
    await send(client, "DELETE", `${base}/${path}`);
  await send(client, "DELETE", `${definitions}/widgets.wrecked.example.test`);
  await space.addConfigMap("later");
  await eventually(() => expect(watcher.view()).toEqual({ kept: "kept", changed: "the wreck", later: "later" }));

  await bundles.prune();
  const request = { org, name, backupId: backup.id };
  const { previewDigest } = await platform.api.backups.restore.mutate({ ...request, dryRun: true });
  for (const path of [`${bindings}/leaver`, `${base}/serviceaccounts/robot`]) await send(client, "DELETE", path);
  await expect(platform.api.backups.restore.mutate({ ...request, previewDigest })).rejects.toThrow(/^previewDigest: /);
  const { preview } = await platform.api.backups.restore.mutate({ ...request, dryRun: true });
  expect(preview.returning).toEqual([
    { kind: "ClusterRoleBinding", namespace: null, name: "leaver", detail: "cluster-admin for User leaver" },
    { kind: "ServiceAccount", namespace: "wrecked", name: "robot", detail: "" },
  ]);
  expect(preview.pruned.map((object) => object.name)).toEqual(["trials.example.test", "contractor", "bundled"]);

  const { datastore } = await restore(platform, name, backup.id);
  await platform.ready(name);
  await bundles.untilPruned();
  // Airfield's own objects come and go; none of the tenant's may differ.
  await eventually(async () => expect(await space.objects()).toEqual(expect.arrayContaining(original)));
  expect(await space.namesOfConfigMaps()).not.toContain("later");
  expect(await space.password()).toBe("hunter2");
  const stored = await storedUnder(await shop.store(), datastore.prefix);
  expect(stored["secrets/wrecked/password"].value).toMatch(/^k8s:enc:secretbox:/);
  expect(stored["events/wrecked/noted"].leased).toBe(true);
  expect(stored).toHaveProperty(["clusterrolebindings/leaver"]);

  await space.addConfigMap("afterwards");
  const expected = { kept: "kept", deleted: "deleted", changed: "changed", afterwards: "afterwards" };
  await eventually(() => expect(watcher.view()).toEqual(expected));
  expect(watcher.versions).toEqual(watcher.versions.toSorted((a, b) => a - b));
});

it("makes a new cluster of a backup, which the original's credentials do not open, and leaves the original alone", async () => {
  const space = await fillNamespace(client, "copied");
  const own = (await space.objects()).filter(({ metadata }) => metadata.name !== "kube-root-ca.crt");
  const fixture = `${import.meta.dirname}/fixtures/token-secret.yaml`;
  expect(await kubectl(shop.kubeconfig, ["apply", "-f", fixture])).toMatchObject({ code: 0 });
  const tokenIn = (through) =>
    eventually(async () => {
      const { data = {} } = await send(through, "GET", "/api/v1/namespaces/default/secrets/ci-token");
      return data.token !== undefined && atob(data.token);
    });
  await tokenIn(client);
  await platform.api.clusters.update.mutate({ org, name, labels: { tier: "gold" } });
  const pids = await pidsOf(platform.home, shop.id);
  await platform.api.backups.restoreAsNew.mutate({ org, id: (await backUp(platform, name)).id, name: "copy" });
  onTestFinished(async () => untilGone(platform, await remove(platform, "copy")));
  const { endpoint } = await untilEnded(platform, "copy");
  const kubeconfig = await kubeconfigOf(platform, "copy");
  const copy = tenantClient(kubeconfig);
  expect(await space.password(copy)).toBe("hunter2");
  await eventually(async () => expect(await space.objects(copy)).toEqual(expect.arrayContaining(own)));

  const token = await tokenIn(copy);
  const answerOf = async (config) => (await tenantClient(config, { token }).send("GET", "/api")).status;
  expect({ copy: await answerOf(kubeconfig), original: await answerOf(shop.kubeconfig) }).toEqual({
    copy: 200,
    original: 401,
  });
  expect((await platform.api.clusters.get.query({ org, name: "copy" })).labels).toEqual({ tier: "gold" });

  const asOriginal = tenantClient(shop.kubeconfig, { server: endpoint, ca: readKubeconfig(kubeconfig).ca });
  expect((await asOriginal.send("GET", space.configMaps)).status).toBe(401);
  expect(await pidsOf(platform.home, shop.id)).toEqual(pids);
});

it("pauses writes for a move, loses none that was acknowledged and revives nothing", async () => {
  const space = await fillNamespace(client, "moved");
  const [frozen, thaw] = [Promise.withResolvers(), Promise.withResolvers()];
  onFreeze = () => {
    frozen.resolve();
    return thaw.promise;
  };
  onTestFinished(thaw.resolve);
  async function move() {
    const to = await shop.otherStoreName();
    await platform.api.admin.moves.start.mutate({ cluster: shop.id, to });
    await frozen.promise;
    await expectUnliftablePause(shop, space);
    thaw.resolve();
    expect((await untilEnded(platform, name)).datastore.name).toBe(to);
    await platform.ready(name);
  }
  await expectNothingLostBy(shop, space, [move]);
});
