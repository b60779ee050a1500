import { KubernetesError } from "@airfield/k8s";
import { applyCluster } from "@airfield/reconciler";
import { simulate } from "@airfield/testkit/simulation";
import { describe, expect, it } from "vitest";
import { backUp, expectEnded } from "../backups/simulated.ts";
import { backupsOf } from "../backups/undo.ts";
import { createTenant, remove } from "../datastores/simulated.ts";
import { chartWith, createChart, shopTemplates } from "./charts.ts";
import { bundlesOf, configMap, dumpDatabase, manifestOf, org, setsOf } from "./tenant.ts";

const ref = { org, name: "shop" };
const app = { org, name: "app" };
const named = (kind, name) => ({ apiVersion: "v1", kind, namespace: "default", name });

async function withShop(spec = {}) {
  const sim = await simulate();
  const shop = await createTenant(sim, "shop", { spec });
  const tenant = sim.tenant(shop.id);
  return {
    sim,
    shop,
    tenant,
    seen: () => tenant.objects.get(named("ConfigMap", "seen"))?.data,
    password: (id = shop.id) => sim.tenant(id).objects.get(named("Secret", "keys")).data.password,
    set: async () => (await setsOf(sim, ref).sets())["bundle/app"],
    failures: async () => (await sim.api.events.list.query({ org, type: "cluster.render_failed" })).items,
  };
}

/** Applies in all the clusters, whose charts look up a Secret that is not answered until one apply has ended. */
async function rendersAtOnce(sim, clusters) {
  const answer = Promise.withResolvers();
  for (const { id } of clusters) sim.tenant(id).intercept(({ path }) => path.endsWith("/slow") && answer.promise);
  const applies = clusters.map(({ id }) => applyCluster(sim.workers()[0].services, id));
  await Promise.race(applies).then(answer.resolve);
  await Promise.all(applies);
  return (await sim.sql(`SELECT FROM "BundleRelease" WHERE "renderId" IS NOT NULL`)).length;
}

describe("a cluster's render", () => {
  it("is made anew for other values or a fact that the values use, and for nothing else", async () => {
    const { sim, tenant, seen, password } = await withShop({ version: "1.33" });
    await createChart(sim, "app", shopTemplates, { values: "text: in <<cluster.podCidr>>" });
    await sim.settle();
    expect(seen()).toEqual({ release: "app 1 true", version: "33", text: "in 10.244.0.0/16" });
    const first = password();

    tenant.objects.delete(named("Secret", "keys"));
    await sim.api.bundles.update.mutate(app);
    await sim.api.clusters.update.mutate({ ...ref, spec: { addons: { kubeProxy: { enabled: false } } } });
    await sim.api.clusters.sync.mutate(ref);
    await sim.advance("5m", { every: "1m" });
    expect([password(), seen().release]).toEqual([first, "app 1 true"]);
    expect(JSON.stringify(await dumpDatabase(sim))).not.toContain(first);

    await sim.api.bundles.update.mutate({ ...app, values: "text: proxy <<cluster.kubeProxy>>" });
    await sim.settle();
    expect(seen()).toMatchObject({ release: "app 2 false", text: "proxy false" });
    await sim.api.clusters.update.mutate({ ...ref, spec: { addons: { kubeProxy: { enabled: true } } } });
    await sim.settle();
    expect(seen()).toMatchObject({ release: "app 3 false", text: "proxy true" });
    const last = password();
    await sim.api.clusters.update.mutate({ ...ref, spec: { version: "1.34" } });
    await sim.advance("1m", { every: "10s" });
    expect([password(), seen().release]).toEqual([last, "app 3 false"]);
    await sim.api.bundles.update.mutate({ ...app, values: "text: later" });
    await sim.settle();
    expect(seen()).toMatchObject({ release: "app 4 false", version: "34" });
  });

  it("goes with a backup to a copy, and to the cluster that is undeleted", async () => {
    const { sim, shop, password } = await withShop();
    await sim.api.clusters.update.mutate({ ...ref, labels: { app: "yes" } });
    await createChart(sim, "app", shopTemplates, { cluster: undefined, selector: { app: "yes" } });
    await sim.settle();
    const first = password();
    await sim.data(shop.id).put({ "configmaps/default/seen": madeByApp("ConfigMap", "seen") });
    const copy = await sim.api.backups.restoreAsNew.mutate({ org, id: (await backUp(sim, "shop")).id, name: "copy" });
    await expectEnded(sim, "copy");
    expect(password(copy.id)).toBe(first);

    for (const name of ["copy", "shop"]) await remove(sim, name);
    await sim.advance("2h");
    const back = await sim.api.backups.restoreAsNew.mutate({
      ...ref,
      id: (await backupsOf(sim, shop, "deletion"))[0].id,
    });
    await expectEnded(sim, "shop");
    expect(password(back.id)).toBe(first);
  });

  it("waits outside the apply slots while two more of its organisation are under way", async () => {
    const sim = await simulate();
    const clusters = [];
    for (const name of ["a", "b", "c"]) {
      clusters.push(await sim.api.clusters.create.mutate({ org, name, labels: { app: "yes" } }));
      await sim.ready(name);
    }
    const files = { "templates/slow.yaml": '# {{ lookup "v1" "Secret" "default" "slow" }}', ...shopTemplates };
    await createChart(sim, "app", files, { cluster: undefined, selector: { app: "yes" } });
    expect(await rendersAtOnce(sim, clusters)).toBe(2);
    await sim.advance("2s");
    expect((await sim.api.bundles.get.query(app)).clusters).toMatchObject(Array(3).fill({ state: "applied" }));
  });

  it("of a catalogue entry leaves half of the apply slots, however many organisations wait for it", async () => {
    const sim = await simulate({ settings: { AIRFIELD_WORKER_CONCURRENCY: "1" } });
    const clusters = [];
    for (const slug of ["one", "two", "three"]) {
      await sim.api.orgs.create.mutate({ name: slug });
      clusters.push(await sim.api.clusters.create.mutate({ org: slug, name: "shop" }));
      await sim.settle();
    }
    const files = { "templates/slow.yaml": '# {{ lookup "v1" "Secret" "default" "slow" }}', ...shopTemplates };
    await sim.api.admin.catalogue.create.mutate({ name: "app", chart: await chartWith(files), policy: "enforced" });
    expect(await rendersAtOnce(sim, clusters)).toBe(2);
    await sim.advance("20s", { every: "5s" });
    const { standings } = await sim.api.admin.catalogue.get.query({ name: "app" });
    expect(standings).toMatchObject(Array(3).fill({ state: "applied" }));
  });

  it("comes before the removal of what the chart takes over from another bundle", async () => {
    const { sim, tenant, seen } = await withShop();
    await bundlesOf(sim).create("plain", [configMap("seen")]);
    await sim.settle();
    const { uid } = tenant.objects.get(named("ConfigMap", "seen")).metadata;
    await sim.api.clusters.sleep.mutate(ref);
    await sim.settle();
    await createChart(sim, "app", shopTemplates);
    await sim.api.bundles.delete.mutate({ org, name: "plain" });
    await sim.api.clusters.wake.mutate(ref);
    await sim.advance("2m", { every: "10s" });
    expect([seen().release, tenant.objects.get(named("ConfigMap", "seen")).metadata.uid]).toEqual(["app 1 true", uid]);
  });
});

describe("a chart that does not render", () => {
  it("is refused with Helm's message, with a cluster or without, and changes nothing", async () => {
    const { sim, tenant } = await withShop();
    await createChart(sim, "app", shopTemplates);
    await sim.settle();
    const [before, writes] = [await sim.api.bundles.get.query(app), tenant.writes.length];
    const broken = { "templates/a.yaml": '{{ required "Give a host." .Values.host }}' };
    const message = "chart: execution error at (shop/templates/a.yaml:1:3): Give a host.";
    await expect(sim.api.bundles.update.mutate({ ...app, chart: await chartWith(broken) })).rejects.toThrow(message);
    await expect(createChart(sim, "other", broken, { cluster: undefined, selector: { no: "ne" } })).rejects.toThrow(
      message,
    );
    await expect(sim.api.bundles.update.mutate({ ...app, values: "a: <<cluster.podCdir>>" })).rejects.toThrow(
      'values: a: A cluster has no fact "podCdir". Did you mean podCidr?',
    );
    await sim.settle();
    expect([(await sim.api.bundles.list.query({ org })).items, tenant.writes.length]).toEqual([[before], writes]);
  });

  it("after an upgrade fails its set once, keeps its objects, tells viewers no value, and is tried ever less often", async () => {
    const { sim, tenant, seen, set, failures } = await withShop({ version: "1.33" });
    const gate = `{{ if and (not (lookup "v1" "ConfigMap" "default" "go")) (eq .Capabilities.KubeVersion.Minor "34") }}
      {{ fail (printf "Too new for %s" (upper .Values.text)) }}{{ end }}`;
    const values = "text: correct-horse\nbuiltFor: <<cluster.version>>";
    await createChart(sim, "app", { ...shopTemplates, "templates/gate.yaml": gate }, { values });
    await sim.settle();
    let renders = 0;
    tenant.intercept(({ path }) => path.endsWith("/go") && renders++);
    await sim.api.clusters.update.mutate({ ...ref, spec: { version: "1.34" } });
    await sim.advance("20m", { every: "1m" });
    const message =
      "The chart does not render: shop/templates/gate.yaml:2:9: Too new for … A dry run of the bundle shows Helm's message.";
    expect(await set()).toMatchObject({ state: "failed", message });
    expect(await failures()).toMatchObject([{ data: { set: "bundle/app", message: `bundle/app: ${message}` } }]);
    expect(seen().version).toBe("33");
    expect(renders).toBeLessThan(10);
    expect(JSON.stringify(await dumpDatabase(sim))).not.toMatch(/correct-horse/i);
    const { previews } = await sim.api.bundles.update.mutate({ ...app, dryRun: true });
    expect(JSON.stringify(previews)).toContain(
      "execution error at (shop/templates/gate.yaml:2:9): Too new for CORRECT",
    );

    tenant.objects.put(configMap("go"));
    await sim.api.clusters.sync.mutate(ref);
    await sim.settle();
    expect([(await set()).state, seen().version]).toEqual(["applied", "34"]);
  });

  it("for want of an answer to a lookup makes no new password, and holds up no other set", async () => {
    const { sim, tenant, password, set } = await withShop();
    const keys = shopTemplates["templates/keys.yaml"].replace(
      "randAlphaNum 24 | b64enc",
      'dig "data" "password" (randAlphaNum 24 | b64enc) (lookup "v1" "Secret" "default" "keys")',
    );
    await createChart(sim, "app", { "templates/keys.yaml": keys });
    await sim.settle();
    const first = password();
    const recover = tenant.intercept(({ path }) => {
      if (path.endsWith("/secrets/keys")) throw new KubernetesError(500, "InternalError", "etcd is slow");
    });
    await sim.api.bundles.update.mutate({ ...app, values: "a: b" });
    await sim.api.bundles.create.mutate({
      org,
      name: "plain",
      cluster: "shop",
      manifest: manifestOf(configMap("seen")),
    });
    await sim.settle();
    expect(await set()).toMatchObject({ state: "failed", message: expect.stringContaining("InternalError") });
    expect((await setsOf(sim, ref).sets())["bundle/plain"].state).toBe("applied");
    recover();
    await sim.advance("1m");
    expect([(await set()).state, password()]).toEqual(["applied", first]);
  });
});

function madeByApp(kind, name) {
  const managedFields = [{ manager: "airfield", operation: "Apply", apiVersion: "v1" }];
  const metadata = { name, namespace: "default", annotations: { "airfield/set": "bundle/app" }, managedFields };
  return JSON.stringify({ apiVersion: "v1", kind, metadata });
}

it("a restore prunes what a chart has dropped, and nothing of a chart that is yet to be rendered", async () => {
  const { sim, shop } = await withShop();
  await createChart(sim, "app", shopTemplates);
  await sim.settle();
  await sim.data(shop.id).put({
    "configmaps/default/seen": madeByApp("ConfigMap", "seen"),
    "rolebindings/default/dropped": madeByApp("RoleBinding", "dropped"),
  });
  const { id: backupId } = await backUp(sim, "shop");
  const pruned = async () =>
    (await sim.api.backups.restore.mutate({ ...ref, backupId, dryRun: true })).preview.pruned.map(({ name }) => name);
  expect(await pruned()).toEqual(["dropped"]);

  await sim.api.clusters.sleep.mutate(ref);
  await sim.settle();
  await sim.api.bundles.update.mutate({ ...app, values: "text: other" });
  expect(await pruned()).toEqual([]);
});

it("an organisation goes with its charts and renders, also in a database that was restored", async () => {
  const { sim } = await withShop();
  await createChart(sim, "app", shopTemplates, { values: "text: a" });
  await sim.settle();
  // Postgres cascades in the order in which the keys were made, and pg_restore makes this one after the files'.
  await sim.sql(`ALTER TABLE "ManifestBundle" DROP CONSTRAINT "ManifestBundle_organizationId_fkey",
    ADD FOREIGN KEY ("organizationId") REFERENCES "Organization" ON DELETE CASCADE`);
  await sim.api.orgs.delete.mutate({ org });
  await sim.advance("15m", { every: "1m" });
  expect(await sim.sql(`SELECT id FROM "Cluster" UNION SELECT id FROM "BundleFile"`)).toEqual([]);
});

it("refuses an uploaded archive over the limit, and stores nothing", async () => {
  const sim = await simulate({ worker: false });
  const chart = { archive: Buffer.alloc(16 * 2 ** 20 + 1).toString("base64") };
  await expect(sim.api.bundles.create.mutate({ ...app, chart, selector: { a: "b" } })).rejects.toThrow(
    "chart.archive: This is larger than the limit of 16 MiB.",
  );
  expect(await sim.sql(`SELECT FROM "BundleFile"`)).toEqual([]);
});
