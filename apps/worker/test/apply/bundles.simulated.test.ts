import { applyCluster } from "@airfield/reconciler";
import { addPerson } from "@airfield/testkit/identity";
import { startSimulation } from "@airfield/testkit/simulation";
import { afterEach, beforeEach, expect, it } from "vitest";
import { createChart, shopTemplates } from "./charts.ts";
import { checkSimulatedHistories } from "./simulated-histories.ts";
import { bundlesOf, configMap, manifestOf, org, setsOf } from "./tenant.ts";

const ref = { org, name: "shop" };
let sim, id, tenant, create, shop;

const refTo = (name) => ({ apiVersion: "v1", kind: "ConfigMap", namespace: "default", name });
const live = (name) => tenant.objects.get(refTo(name));

async function statesOf(name) {
  await sim.settle();
  return (await sim.api.bundles.get.query({ org, name })).clusters.map(({ state }) => state);
}

async function holdEvents() {
  const { items } = await sim.api.events.list.query({ org, limit: 500, order: "asc" });
  return items.flatMap(({ type, data }) =>
    /^bundle.(held|resumed)/.test(type) ? [[data.bundleName, data.reason ?? type]] : [],
  );
}

beforeEach(async () => {
  sim = await startSimulation();
  ({ id } = await sim.api.clusters.create.mutate(ref));
  await sim.ready(ref.name);
  [tenant, shop] = [sim.tenant(id), setsOf(sim, ref)];
  ({ create } = bundlesOf(sim));
});
afterEach(() => sim.close());

it("applies a chart with the cluster's facts, and repairs it from the render that it stored", async () => {
  await createChart(sim, "app", shopTemplates, { values: "text: in <<cluster.podCidr>>" });
  expect(await statesOf("app")).toEqual(["applied"]);
  expect(live("seen").data).toMatchObject({ release: "app 1 true", text: "in 10.244.0.0/16" });
  const keys = { ...refTo("keys"), kind: "Secret" };
  const { data } = tenant.objects.get(keys);
  tenant.objects.delete(keys);
  await sim.advance("1m");
  expect(tenant.objects.get(keys).data).toEqual(data);
});

it("follows a cluster's labels", async () => {
  const manifest = manifestOf(configMap("labelled"));
  const { warnings } = await sim.api.bundles.create.mutate({ org, name: "web", manifest, selector: { team: "web" } });
  expect(warnings).toEqual([expect.stringContaining("No cluster matches")]);
  await sim.api.clusters.update.mutate({ ...ref, labels: { team: "web", env: "test" } });
  expect(await statesOf("web")).toEqual(["applied"]);
  expect(live("labelled")).toBeDefined();
  await sim.api.clusters.update.mutate({ ...ref, labels: { team: "data" } });
  expect(await statesOf("web")).toEqual([]);
  expect(live("labelled")).toBeUndefined();
});

it("repairs no drift once the author is demoted, until another takes over", async () => {
  const author = await addPerson(sim, { org, role: "member" });
  await create("authored", [configMap("authored")], author.api);
  expect(await statesOf("authored")).toEqual(["applied"]);
  const change = { org, member: author.id };
  const held = async (role) =>
    (await sim.api.members.preview.query({ ...change, role })).bundles.map(({ name }) => name);
  await author.api.bundles.create.mutate({
    org,
    name: "unused",
    manifest: manifestOf(configMap("unused")),
    selector: { a: "b" },
  });
  expect([await held("admin"), await held("viewer")]).toEqual([[], ["authored", "unused"]]);
  await sim.api.members.setRole.mutate({ ...change, role: "viewer" });
  tenant.objects.patch(refTo("authored"), { data: { key: "edited" } });
  await sim.advance("1m");
  expect(await shop.condition()).toMatchObject({ reason: "Held", message: expect.stringContaining("is a viewer now") });
  expect(live("authored").data).toEqual({ key: "edited" });

  await sim.api.bundles.update.mutate({ org, name: "authored" });
  expect(await statesOf("authored")).toEqual(["applied"]);
  expect(live("authored").data).toEqual({ key: "value" });

  await sim.api.members.setRole.mutate({ ...change, role: "member" });
  await author.api.members.remove.mutate(change);
  expect(await holdEvents()).toEqual([
    ["authored", "demoted"],
    ["unused", "demoted"],
    ["authored", "bundle.resumed"],
    ["unused", "bundle.resumed"],
    ["unused", "removed"],
  ]);
  const lab = await sim.api.clusters.create.mutate({ org, name: "lab", labels: { a: "b" }, dryRun: true });
  expect(lab.plan.consequences).toEqual([
    expect.stringMatching(/^Bundle unused is held, so the cluster does not get it/),
  ]);
});

it("holds the bundle of an API key that is revoked, but not of one that expires", async () => {
  const key = await sim.api.apiKeys.create.mutate({ org, name: "ci", role: "member", expiresIn: "30s" });
  await create("keyed", [configMap("keyed")], sim.clientFor(key.token));
  expect(await statesOf("keyed")).toEqual(["applied"]);
  await sim.advance("31s");
  tenant.objects.patch(refTo("keyed"), { data: { key: "edited" } });
  await sim.advance("1m");
  expect([await statesOf("keyed"), live("keyed").data]).toEqual([["applied"], { key: "value" }]);

  const { bundles } = await sim.api.apiKeys.preview.query({ org, id: key.id });
  expect(bundles).toMatchObject([{ org, name: "keyed" }]);
  await sim.api.apiKeys.revoke.mutate({ org, id: key.id });
  expect(await holdEvents()).toEqual([["keyed", "key_revoked"]]);
  expect(await statesOf("keyed")).toEqual(["held"]);
  expect(live("keyed")).toBeDefined();
  await sim.api.bundles.delete.mutate({ org, name: "keyed" });
  await sim.settle();
  expect((await sim.api.bundles.list.query({ org })).items).toEqual([]);
  expect(live("keyed")).toBeUndefined();
});

it("lets one applier in at a time, and prunes what one made just before it died", async () => {
  const [worker] = sim.workers();
  const { applyLeases } = sim.core.store;
  await create("crashed", [configMap("crashed")]);
  const epoch = await applyLeases.acquire(id, "another", 60);
  await applyCluster(worker.services, id);
  expect(live("crashed")).toBeUndefined();
  await applyLeases.extend(id, epoch, 0);

  // The request arrives, and its answer does not.
  const stop = tenant.intercept(({ method = "GET", query, body }) => {
    if (method === "GET" || query?.dryRun || body?.metadata?.name !== "crashed") return;
    stop();
    tenant.objects.apply(body);
    return worker.crash();
  });
  await sim.settle();
  expect(live("crashed")).toBeDefined();
  expect((await shop.results("bundle/crashed"))["ConfigMap/crashed"].state).toBe("pending");

  await sim.api.bundles.delete.mutate({ org, name: "crashed" });
  sim.startWorker();
  await sim.advance("11s");
  expect(live("crashed")).toBeUndefined();
});

it("deletes nothing that is named and loses track of nothing, through random revisions and crashes", async () => {
  const totals = await checkSimulatedHistories(sim, { seed: 1, numRuns: 3, endOnFailure: true });
  expect(Object.values(totals)).not.toContain(0);
});
