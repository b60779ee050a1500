import { startSimulation } from "@airfield/testkit/simulation";
import { afterEach, beforeEach, expect, it } from "vitest";
import { bundlesOf, configMap, manifestOf, org } from "./tenant.ts";

const ref = { org, name: "site" };
let sim, tenant, create, update;

const live = (name, namespace = "default") =>
  tenant.objects.get({ apiVersion: "v1", kind: "ConfigMap", namespace, name });
const history = async () => (await sim.api.bundles.revisions.query(ref)).items;
const files = async () => (await sim.sql(`SELECT FROM "BundleFile"`)).length;

beforeEach(async () => {
  sim = await startSimulation();
  const { id } = await sim.api.clusters.create.mutate({ org, name: "shop", labels: { env: "test" } });
  await sim.ready("shop");
  tenant = sim.tenant(id);
  ({ create, update } = bundlesOf(sim));
});
afterEach(() => sim.close());

it("rolls back to the content before, which a change of target is not", async () => {
  await create("site", [configMap("page", { text: "first" }), configMap("old")]);
  await expect(sim.api.bundles.rollback.mutate(ref)).rejects.toThrow("No earlier one is kept");
  await update("site", [configMap("page", { text: "second" }), configMap("new")]);
  await sim.api.bundles.update.mutate({ ...ref, selector: { env: "test" } });
  await sim.settle();
  expect([live("page").data.text, live("old")]).toEqual(["second", undefined]);

  expect(await sim.api.bundles.rollback.mutate(ref)).toMatchObject({ revision: 4, selector: { env: "test" } });
  await sim.settle();
  expect([live("page").data.text, live("old").kind, live("new")]).toEqual(["first", "ConfigMap", undefined]);
  expect(await history()).toMatchObject([
    { revision: 4, rolledBackTo: 1, current: true },
    { revision: 2, rolledBackTo: null, current: false },
    { revision: 1 },
  ]);
  await expect(sim.api.bundles.rollback.mutate({ ...ref, revision: 4 })).rejects.toThrow("kept: 2, 1.");
  await sim.api.bundles.rollback.mutate({ ...ref, revision: 3 });
  expect((await history())[0]).toMatchObject({ revision: 5, rolledBackTo: 2 });
});

it("warns when a replacement is confirmed for an object that the bundle does not have", async () => {
  await create("site", [configMap("page")]);
  await sim.settle();
  const confirm = (name) => sim.api.bundles.update.mutate({ ...ref, replace: [`ConfigMap/default/${name}`] });
  expect((await confirm("pgae")).warnings).toEqual([expect.stringContaining("has no ConfigMap/default/pgae")]);
  expect((await confirm("page")).warnings).toEqual([]);
});

it("applies no more to a cluster whose older bundles fill its limit, until one goes", async () => {
  await create("large", [configMap("large")]);
  await sim.sql(`UPDATE "BundleFile" SET bytes = 64 * 1024 * 1024`);
  await sim.advance("1s");
  await create("site", [configMap("page")]);
  await sim.settle();
  expect([live("large")?.kind, live("page")]).toEqual(["ConfigMap", undefined]);
  expect((await sim.api.bundles.get.query(ref)).clusters).toMatchObject([
    { state: "failed", message: expect.stringContaining("64 MiB, which is the limit") },
  ]);
  await sim.api.bundles.delete.mutate({ org, name: "large" });
  await sim.settle();
  expect([live("large"), live("page")?.kind]).toEqual([undefined, "ConfigMap"]);
});

it("keeps ten revisions, and no file that nothing needs", async () => {
  await create("site", [configMap("page")]);
  await sim.api.bundles.update.mutate({ ...ref, manifest: manifestOf(configMap("draft")), dryRun: true });
  expect(await files()).toBe(1);
  for (let round = 0; round < 11; round += 1) await update("site", [configMap("page", { round: `${round}` })]);
  await sim.advance("12m");
  expect((await history()).map(({ revision }) => revision)).toEqual([12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
  expect(await files()).toBe(10);
  await sim.api.bundles.delete.mutate(ref);
  await sim.advance("2m");
  expect(await files()).toBe(0);
});

it("puts objects that name no namespace in the bundle's, in later revisions too", async () => {
  const loose = (name) => ({ ...configMap(name), metadata: { name } });
  const manifest = manifestOf(loose("loose"), configMap("placed"));
  await sim.api.bundles.create.mutate({ ...ref, cluster: "shop", namespace: "kube-public", manifest });
  await sim.settle();
  expect([live("loose", "kube-public"), live("placed")]).toMatchObject([{}, {}]);
  await update("site", [loose("later")]);
  await sim.settle();
  expect(live("later", "kube-public")).toBeDefined();
});

it.each([
  [{}, "manifest: Give a manifest, or a chart."],
  [{ namespace: "web" }, "manifest: Give a manifest, or a chart."],
  [{ manifest: "x", chart: {} }, "chart: Give a chart or a manifest"],
  [{ manifest: "x", values: "a: 1" }, "values: Only a chart takes values"],
  [{ chart: {} }, "chart.url: Give the chart's URL"],
  [{ chart: { archive: "AAAA", version: "1" } }, "chart.version: This is for fetching"],
  [{ chart: { archive: "AAAA" } }, "is not a whole .tgz archive"],
  [{ chart: { url: "http://127.0.0.1:9/shop" } }, "not a public address"],
])("refuses %j, and keeps nothing of it", async (content, message) => {
  await expect(sim.api.bundles.create.mutate({ ...ref, cluster: "shop", ...content })).rejects.toThrow(message);
  expect(await files()).toBe(0);
});
