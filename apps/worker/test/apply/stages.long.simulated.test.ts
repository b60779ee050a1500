import { KubernetesError } from "@airfield/k8s";
import { startSimulation } from "@airfield/testkit/simulation";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { bundlesOf, configMap, org, setsOf } from "./tenant.ts";

const ref = { org, name: "shop" };
const kind = { apiVersion: "v1", kind: "ConfigMap", namespace: "default" };
const maps = (count, data) => Array.from({ length: count }, (_, index) => configMap(`map-${index}`, data));
let sim, tenant, shop, create, update;

const live = (name) => tenant.objects.get({ ...kind, name });

async function stateOf(name) {
  await sim.settle();
  return (await shop.sets())[`bundle/${name}`].state;
}

beforeEach(async () => {
  sim = await startSimulation();
  const { id } = await sim.api.clusters.create.mutate(ref);
  await sim.ready(ref.name);
  [tenant, shop] = [sim.tenant(id), setsOf(sim, ref)];
  ({ create, update } = bundlesOf(sim));
});
afterEach(() => {
  vi.restoreAllMocks();
  return sim.close();
});

it("gets through a stage that takes several reconciles, with one dry run of each object before any write", async () => {
  const sent = [];
  tenant.intercept(({ method, query }) => {
    if (method !== "PATCH") return;
    sent.push(query.dryRun ? "dry run" : "write");
    sim.clock.moveBy(400);
  });
  await create("slow", maps(100));
  expect(await stateOf("slow")).toBe("applied");
  expect(sent).toEqual([...Array(100).fill("dry run"), ...Array(100).fill("write")]);
});

it("writes an object whose webhook takes no dry run", async () => {
  tenant.intercept(({ query }) => {
    if (query?.dryRun)
      throw new KubernetesError(400, "BadRequest", 'admission webhook "a.test" does not support dry run');
  });
  await create("effects", maps(1));
  expect(await stateOf("effects")).toBe("applied");
});

it("lists many failures in few events, and not again when they are retried", async () => {
  tenant.intercept(({ query }) => {
    if (query?.dryRun) throw new KubernetesError(422, "Invalid", "No.");
  });
  await create("refused", maps(300));
  expect(await stateOf("refused")).toBe("failed");
  await sim.advance("2m", { every: "1m" });
  const { items } = await sim.api.events.list.query({ org, type: "cluster.object_failed" });
  expect(items.map(({ data }) => data.objects.length)).toEqual([250, 50]);
});

it("checks a large bundle for drift with one list, and reads only what was touched", async () => {
  await create("large", maps(40, { text: "x".repeat(10_000) }));
  expect(await stateOf("large")).toBe("applied");
  const opened = vi.spyOn(Object.getPrototypeOf(sim.core.store.bundleFiles), "find");
  const asked = [];
  tenant.intercept(({ path }) => path.includes("/default/configmaps") && asked.push(path.split("/").at(-1)));
  await sim.advance("1m");
  expect(new Set(asked)).toEqual(new Set(["configmaps"]));

  tenant.objects.patch({ ...kind, name: "map-7" }, { data: { text: "edited" } });
  await sim.advance("1m");
  expect(new Set(asked)).toEqual(new Set(["configmaps", "map-7"]));
  expect(live("map-7").data.text).toHaveLength(10_000);
  expect(opened).not.toHaveBeenCalled();
});

it("moves objects between bundles without deleting them, in both directions at once", async () => {
  await create("left", [configMap("one")]);
  await create("right", [configMap("two")]);
  await sim.settle();
  const uids = () => ["one", "two"].map((name) => live(name).metadata.uid);
  const before = uids();
  await update("left", [configMap("one"), configMap("two")]);
  expect(await stateOf("left")).toBe("failed");
  await update("right", [configMap("one")]);
  await update("left", [configMap("two")]);
  expect([await stateOf("left"), await stateOf("right")]).toEqual(["applied", "applied"]);
  expect(uids()).toEqual(before);
});

it("carries on with the entry that an earlier release made for a cluster-wide object with a namespace", async () => {
  const metadata = { name: "reader", namespace: "stray" };
  await create("earlier", [{ apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata }]);
  await sim.settle();
  const rows = () => sim.sql(`SELECT key, uid, state FROM "AppliedObject" WHERE name = 'reader'`);
  const [before, writes] = [await rows(), tenant.writes.length];
  await sim.sql(`UPDATE "AppliedObject" SET key = replace(key, 'default', 'stray'), written = NULL, stamp = NULL, digest = ''
    WHERE name = 'reader'`);
  await sim.advance("1m");
  expect([await rows(), tenant.writes.length]).toEqual([before, writes]);
});
