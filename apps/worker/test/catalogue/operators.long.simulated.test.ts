import { untilLockIsAwaited } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { configMap, manifestOf } from "../apply/tenant.ts";
import { backUp, expectEnded } from "../backups/simulated.ts";
import { org } from "../support.ts";
import { catalogueOf } from "./support.ts";

it("enforces an entry in every cluster, and takes it out again only when that is confirmed", async () => {
  const sim = await simulate();
  const { catalogue, add, live, choose, create, states } = catalogueOf(sim);
  await add("agent");
  const [shop, keen, sleeper] = [
    await create("shop", { catalogue: { agent: false } }),
    await create("keen", { catalogue: { agent: true } }),
    await create("sleeper"),
  ];
  await sim.api.clusters.sleep.mutate({ org, name: "sleeper" });
  await sim.settle();
  const enforced = await catalogue.update.mutate({ name: "agent", policy: "enforced" });
  expect(enforced.consequences).toEqual(["It is installed in clusters default/shop, default/sleeper."]);
  await sim.settle();
  expect(live(shop, "agent")).toBe("value");
  expect(await states(sleeper)).toEqual({ "catalogue/agent": "held" });
  await expect(choose(keen, { catalogue: { agent: false } })).rejects.toThrow("cannot be turned off");
  await sim.api.clusters.wake.mutate({ org, name: "sleeper" });
  await sim.ready("sleeper");
  expect(live(sleeper, "agent")).toBe("value");
  expect(await catalogue.get.query({ name: "agent" })).toMatchObject({ clusters: 3, failing: 0 });

  const loosen = { name: "agent", policy: "optional" };
  await expect(catalogue.update.mutate(loosen)).rejects.toThrow(
    /^removeFromClusters: Its objects are removed from clusters default\/shop, default\/sleeper\./,
  );
  const { clustersLost, previewDigest } = await catalogue.update.mutate({ ...loosen, dryRun: true });
  expect(clustersLost).toEqual(["default/shop", "default/sleeper"]);
  await sim.settle();
  expect(live(shop, "agent")).toBe("value");
  await catalogue.update.mutate({ ...loosen, removeFromClusters: true, previewDigest });
  await sim.settle();
  expect([shop, keen, sleeper].map((cluster) => live(cluster, "agent"))).toEqual([undefined, "value", undefined]);

  const { items } = await sim.api.admin.audit.list.query({ action: "catalogue.update" });
  expect(items.map(({ details }) => details)).toMatchObject([
    { policy: "optional", clustersLost: 2 },
    { policy: "enforced", clustersGained: 2 },
  ]);
});

it("revises an entry everywhere, rolls it back, and goes on when the operator who made it is none any more", async () => {
  const sim = await simulate();
  const { catalogue, manifest, live, create, states } = catalogueOf(sim);
  const maker = await addPerson(sim, { org, role: "member" });
  await sim.sql(`UPDATE "User" SET operator = true WHERE id = $1`, [maker.id]);
  await maker.api.admin.catalogue.create.mutate({ name: "agent", manifest: manifest("agent"), policy: "default" });
  await sim.sql(`UPDATE "User" SET operator = false WHERE id = $1`, [maker.id]);
  await sim.api.members.remove.mutate({ org, member: maker.id });

  const shop = await create("shop");
  // A customer's bundle of the same name is another set.
  await sim.api.bundles.create.mutate({ org, name: "agent", cluster: "shop", manifest: manifestOf(configMap("own")) });
  const { resourceVersion } = await catalogue.get.query({ name: "agent" });
  const updated = await catalogue.update.mutate({ name: "agent", manifest: manifest("agent", "next") });
  expect(updated).toMatchObject({ revision: 2, consequences: ["It changes in cluster default/shop."] });
  expect(await states(shop)).toEqual({ "catalogue/agent": "applying" });
  await expect(catalogue.update.mutate({ name: "agent", title: "Stale", resourceVersion })).rejects.toThrow(
    /^resourceVersion: /,
  );
  await sim.settle();
  expect(live(shop, "agent")).toBe("next");
  await catalogue.rollback.mutate({ name: "agent" });
  await sim.settle();
  expect([live(shop, "agent"), live(shop, "own")]).toEqual(["value", "value"]);
  expect((await catalogue.revisions.query({ name: "agent" })).items.map(({ rolledBackTo }) => rolledBackTo)).toEqual([
    1,
    null,
    null,
  ]);
  expect((await sim.api.bundles.list.query({ org })).items).toMatchObject([{ name: "agent", revision: 1 }]);
});

it("has at most one default CNI, and applies nothing to a warm control plane until it is claimed", async () => {
  const sim = await simulate();
  const { add, live, states } = catalogueOf(sim);
  await add("net", { cni: true, policy: "default" });
  await expect(add("second", { cni: true, policy: "enforced" })).rejects.toThrow(/^policy: .*new ones get net/);
  await expect(add("none", { cni: true })).rejects.toThrow(/^name: /);
  await add("agent", { policy: "enforced" });
  await sim.api.admin.pools.set.mutate({ size: 1 });
  await sim.settle();
  const [warm] = (await sim.api.admin.pools.list.query()).items[0].planes;
  expect([warm.state, live(warm, "agent")]).toEqual(["ready", undefined]);

  const shop = await sim.api.clusters.create.mutate({ org, name: "shop" });
  expect(shop.id).toBe(warm.id);
  expect(await states(shop)).toEqual({ "catalogue/agent": "applying", "catalogue/net": "applying" });
  await sim.settle();
  expect([live(shop, "net"), live(shop, "agent")]).toEqual(["value", "value"]);
});

it("gives a copy the original's choice and no newer default, even once the entry is deleted", async () => {
  const sim = await simulate();
  const { catalogue, add, choose, create, states } = catalogueOf(sim);
  await add("net", { cni: true });
  const shop = await create("shop", { cni: "net" });
  const { id } = await backUp(sim, "shop");
  await add("newer", { cni: true, policy: "default" });
  const copy = (name, addons) => sim.api.backups.restoreAsNew.mutate({ org, id, name, spec: { addons } });
  await expect(copy("other", { cni: "newer" })).rejects.toThrow("still has net");

  await choose(shop, { cni: "none" });
  await catalogue.delete.mutate({ name: "net" });
  await sim.advance("5s");
  expect(await sim.sql(`SELECT name FROM "ManifestBundle"`)).toEqual([{ name: "newer" }]);
  const twin = await copy("twin");
  await expectEnded(sim, "twin");
  expect(await states(twin)).toEqual({ "catalogue/net": "failed" });
  await add("net", { cni: true });
  await sim.settle();
  expect(await states(twin)).toEqual({ "catalogue/net": "applied" });
});

it("lets no cluster choose an entry while that is being deleted", async () => {
  const sim = await simulate();
  const { add, create } = catalogueOf(sim);
  await add("net", { cni: true });
  const [outcome] = await sim.core.store.transaction(async (tx) => {
    await tx.catalogue.lock();
    const answered = create("shop", { cni: "net" }).catch(({ message }) => message);
    await untilLockIsAwaited(sim.environment.AIRFIELD_DATABASE_URL);
    await tx.catalogue.remove("net");
    return [answered];
  });
  expect(await outcome).toContain('The catalogue has no CNI "net"');
});

it("adds up the replacements that are confirmed for one content", async () => {
  const sim = await simulate();
  const { catalogue, add } = catalogueOf(sim);
  await add("agent");
  for (const name of ["Service/a", "Service/b"]) await catalogue.update.mutate({ name: "agent", replace: [name] });
  expect(await sim.sql(`SELECT replace FROM "ManifestBundle"`)).toEqual([{ replace: ["Service/a", "Service/b"] }]);
});
