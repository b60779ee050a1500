import { KubernetesError } from "@airfield/k8s";
import { expect, it } from "vitest";
import { ref, simulateCluster } from "../simulated-cluster.ts";
import { bundlesOf, configMap, org, setsOf } from "./tenant.ts";

const web = { apiVersion: "apps/v1", kind: "Deployment", namespace: "default", name: "web" };
const deployment = (replicas) => ({
  ...web,
  name: undefined,
  namespace: undefined,
  metadata: { name: "web" },
  spec: { replicas },
});
const overdue = [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }];

it("follows a bundle's health closely only while that is of use, and never shows a stale one", async () => {
  const { sim, api, id, events } = await simulateCluster();
  const [tenant, shop, bundles] = [sim.tenant(id), setsOf(sim, ref), bundlesOf(sim)];
  const health = async (follow) => (await api.bundles.get.query({ org, name: "web", follow })).health;
  const stateAfter = async (time) => sim.advance(time).then(async () => (await health()).state);
  const version = async () => (await sim.sql(`SELECT "healthVersion" FROM "ApplyJob"`))[0].healthVersion;
  const isFollowed = async () => (await sim.core.store.health.dueIds()).includes(id);
  const runs = (availableReplicas, conditions = []) =>
    tenant.objects.patch(web, { status: { replicas: 1, updatedReplicas: 1, availableReplicas, conditions } });

  await bundles.create("web", [deployment(1), configMap("web")]);
  await sim.settle();
  expect(await health()).toEqual({
    state: "progressing",
    message: "shop: Deployment default/web: The cluster has no nodes to run its pods.",
  });
  expect((await shop.sets()).coredns.health.message).toContain("no nodes");
  const [written, followed] = [await version(), await isFollowed()];
  await sim.advance("11m");
  expect([await version(), followed]).toEqual([written, false]);

  tenant.objects.put({ apiVersion: "v1", kind: "Node", metadata: { name: "first" } });
  await sim.advance("3s");
  expect((await health()).message).toContain("No node is ready.");
  runs(1);
  expect(await stateAfter("1s")).toBe("healthy");
  expect((await shop.results("bundle/web"))["ConfigMap/web"].health.state).toBe("healthy");

  await sim.advance("3m");
  expect(await isFollowed()).toBe(false);
  runs(0, overdue);
  expect(await stateAfter("1m")).toBe("unhealthy");
  const ailing = await api.clusters.objects.query({ ...ref, set: "bundle/web", ailing: true });
  expect(ailing.items).toMatchObject([{ kind: "Deployment", health: { state: "unhealthy" } }]);
  runs(1);
  expect(await stateAfter("1s")).toBe("unhealthy");
  await health(true);
  expect(await stateAfter("1s")).toBe("healthy");
  const told = [...(await events("cluster.set_unhealthy")), ...(await events("cluster.set_healthy"))];
  expect(told.map(({ data }) => data.message)).toEqual([
    expect.stringMatching(/^bundle\/web: Deployment default\/web: Its progress/),
    "bundle/web is healthy again.",
  ]);

  const seen = new Set();
  const neverHealthy = () => sim.stepUntil(async () => seen.add((await health()).state).has("unhealthy"));
  runs(0, overdue);
  await bundles.update("web", [deployment(2)]);
  await neverHealthy();
  expect([...seen]).toEqual(["progressing", "unknown", "unhealthy"]);

  runs(1);
  await bundles.update("web", [deployment(1)]);
  expect(await stateAfter("1s")).toBe("healthy");
  const stop = tenant.intercept(({ path }) => {
    if (path.includes("deployments")) throw new KubernetesError(0, "Unreachable", "refused");
  });
  const { check } = await api.clusters.sync.mutate(ref);
  expect(await stateAfter("1m")).toBe("unknown");
  expect((await api.clusters.sets.query(ref)).checked).toBeLessThan(check);
  stop();
  expect(await stateAfter("1m")).toBe("healthy");
  expect((await api.clusters.sets.query(ref)).checked).toBe(check);

  tenant.objects.delete({ apiVersion: "v1", kind: "Node", name: "first" });
  await api.clusters.sleep.mutate(ref);
  expect(await health()).toEqual({ state: "unknown", message: "shop: The cluster is asleep." });
  await sim.settle();
  tenant.objects.put({ apiVersion: "v1", kind: "Node", metadata: { name: "first" } });
  runs(0, overdue);
  seen.clear();
  await api.clusters.wake.mutate(ref);
  await neverHealthy();
  expect(seen).not.toContain("healthy");
});
