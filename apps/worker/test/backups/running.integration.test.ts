import { eventually, pidsOf, readKubeconfig, tenantClient } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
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

it("brings back every object after a wreck, and a client that was watching catches up", async () => {
  const space = await fillNamespace(client, "wrecked");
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

  const { datastore } = await restore(platform, name, backup.id);
  await platform.ready(name);
  // Airfield's own objects come and go; none of the tenant's may differ.
  await eventually(async () => expect(await space.objects()).toEqual(expect.arrayContaining(original)));
  expect(await space.namesOfConfigMaps()).not.toContain("later");
  expect(await space.password()).toBe("hunter2");
  const stored = await storedUnder(await shop.store(), datastore.prefix);
  expect(stored["secrets/wrecked/password"].value).toMatch(/^k8s:enc:secretbox:/);
  expect(stored["events/wrecked/noted"].leased).toBe(true);

  await space.addConfigMap("afterwards");
  const expected = { kept: "kept", deleted: "deleted", changed: "changed", afterwards: "afterwards" };
  await eventually(() => expect(watcher.view()).toEqual(expected));
  expect(watcher.versions).toEqual(watcher.versions.toSorted((a, b) => a - b));
});

it("makes a new cluster of a backup, which the original's credentials do not open, and leaves the original alone", async () => {
  const space = await fillNamespace(client, "copied");
  const own = (await space.objects()).filter(({ metadata }) => metadata.name !== "kube-root-ca.crt");
  const pids = await pidsOf(platform.home, shop.id);
  await platform.api.backups.restoreAsNew.mutate({ org, id: (await backUp(platform, name)).id, name: "copy" });
  onTestFinished(async () => untilGone(platform, await remove(platform, "copy")));
  const { endpoint } = await untilEnded(platform, "copy");
  const kubeconfig = await kubeconfigOf(platform, "copy");
  const copy = tenantClient(kubeconfig);
  expect(await space.password(copy)).toBe("hunter2");
  await eventually(async () => expect(await space.objects(copy)).toEqual(expect.arrayContaining(own)));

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
