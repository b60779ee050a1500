import { managementNamespace } from "@airfield/k8s";
import { eventually, kubectl } from "@airfield/testkit";
import { describeWithNodes } from "@airfield/testkit/nodes";
import { ask, callerOf, startTraffic } from "@airfield/testkit/runtime-contract";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { orphansOf, remove, untilGone, untilReaped } from "../datastores/support.ts";
import { configMaps, org, statusOf } from "../support.ts";
import {
  budgetsOf,
  create,
  createShop,
  expectNothingLeft,
  keptStatus,
  management,
  platform,
  region,
  update,
  useRegion,
} from "./region.ts";
import { deleteNamespace, inNamespace, namespaceOf, podsOf, untilCondition } from "./support.ts";

describeWithNodes("a region on a management cluster", () => {
  useRegion(["1.33.4", "1.34.3"]);

  describe("a running cluster", () => {
    const name = "shop";
    let shop;

    beforeAll(async () => {
      shop = await createShop({ version: "1.33", replicas: 2 });
    });
    afterAll(async () => {
      await remove(platform, name);
      await expectNothingLeft(shop);
    });

    it("ends a revoked key's watch on either replica, fails no other request, and says why it refuses", async () => {
      const key = await platform.api.apiKeys.create.mutate({ org, name: "watcher", role: "member" });
      const { kubeconfig } = await platform.clientFor(key.token).clusters.kubeconfig.mutate({ org, name });
      const watch = kubectl(kubeconfig, ["get", "--raw", `${configMaps}?watch=1&timeoutSeconds=3600`]);
      const stopTraffic = startTraffic(callerOf(shop.kubeconfig));
      await eventually(async () =>
        expect((await ask(callerOf(shop.kubeconfig), { path: "/metrics" })).body).toMatch(
          /^apiserver_longrunning_requests\{.*resource="configmaps",scope="namespace".*\} [1-9]/m,
        ),
      );
      await platform.api.apiKeys.revoke.mutate({ org, id: key.id });
      expect(await platform.cli("revocation list --wait")).toMatchObject({ code: 0 });
      expect(await kubectl(shop.kubeconfig, ["create", "configmap", "afterwards"])).toMatchObject({ code: 0 });
      const { stdout } = await watch;
      expect([stdout.includes('"kept"'), stdout.includes('"afterwards"')]).toEqual([true, false]);
      expect((await stopTraffic()).failures).toEqual([]);
      expect(await ask(callerOf(kubeconfig), { path: configMaps })).toMatchObject({
        status: 403,
        body: expect.stringContaining("Airfield has revoked this kubeconfig"),
      });
      await platform.ready(name);
    });

    it("fails no request with two replicas while a pod is deleted, nor through an upgrade, and has a budget only then", async () => {
      expect(await budgetsOf(shop)).toContain("api-server");
      const stopTraffic = startTraffic(callerOf(shop.kubeconfig));
      const [pod] = await podsOf(region, shop, "airfield/role=api-server");
      await inNamespace(region, shop, "delete", "pod", pod.metadata.name);
      await update(shop, { version: "1.34" });
      const { rounds, failures } = await stopTraffic();
      expect(failures).toEqual([]);
      expect(Math.min(...rounds)).toBeGreaterThan(5);
      const images = (await podsOf(region, shop)).map(({ spec }) => spec.containers[0].image);
      expect(images).toEqual(Array(6).fill(expect.stringContaining(":v1.34.")));

      await update(shop, { replicas: 1 });
      expect(await budgetsOf(shop)).toBe("");
      expect(await podsOf(region, shop)).toHaveLength(3);
    });

    it("rebuilds a deleted namespace with the same address, keys and data", async () => {
      const { uid } = (await namespaceOf(region, shop)).metadata;
      await deleteNamespace(region, shop);
      await untilCondition(region, shop, "EndpointReady", { message: expect.stringContaining("namespace") });
      await platform.ready(name);
      expect((await namespaceOf(region, shop)).metadata.uid).not.toBe(uid);
      expect(await keptStatus(shop)).toBe(200);
    });
  });

  it("refuses no connection while a cluster falls asleep and is woken by them, and leaves its Service alone", async () => {
    const shop = await createShop({ version: "1.34", sleep: { wakeOnConnect: true } });
    const service = () => inNamespace(region, shop, "get", "service", "api-server", "-o", "json");
    const before = await service();
    const answers = [];
    const asking = setInterval(() => answers.push(keptStatus(shop)), 100);
    try {
      await platform.api.clusters.sleep.mutate({ org, name: shop.name });
      await eventually(async () => (await platform.core.store.clusters.get(shop.id)).asleepSince === null);
      await platform.ready(shop.name);
    } finally {
      clearInterval(asking);
    }
    expect(new Set(await Promise.all(answers))).toEqual(new Set([200]));
    expect(await service()).toBe(before);
    await remove(platform, shop.name);
    await expectNothingLeft(shop);
  });

  describe("trouble", () => {
    // The node has no image of this version, so these clusters cost no processes.
    const createImageless = (name) => create(name, { version: "1.32" });
    const pullFailed = {
      reason: "ImagePullFailed",
      message: expect.stringContaining("kube-apiserver:v1.32.3 cannot be pulled"),
    };

    async function stalledClusters(...names) {
      const clusters = [];
      for (const name of names) clusters.push(await createImageless(name));
      for (const cluster of clusters) await untilCondition(region, cluster, "ControlPlaneReady", pullFailed);
      return clusters;
    }

    it("says in plain words that a pod has no node, and then that it has no image", async () => {
      await management.kubectl(["cordon", management.node.name]);
      const cluster = await createImageless("unplaced");
      await untilCondition(region, cluster, "ControlPlaneReady", {
        reason: "Unschedulable",
        message: expect.stringContaining("No node of the region can take the API server"),
      });
      await management.kubectl(["uncordon", management.node.name]);
      await untilCondition(region, cluster, "ControlPlaneReady", pullFailed);
      await remove(platform, cluster.name);
      await expectNothingLeft(cluster);
    });

    it("ends a deletion cleanly when the namespace is deleted by hand before it, or during it", async () => {
      const [before, during] = await stalledClusters("before", "during");
      await platform.stopWorkers();
      await deleteNamespace(region, before);
      await eventually(async () => (await namespaceOf(region, before)) === undefined);
      await remove(platform, before.name);
      await remove(platform, during.name);
      const removedByHand = Promise.withResolvers();
      platform.startWorker({
        async afterEffect(effect, clusterId) {
          if (effect === "unroute" && clusterId === during.id)
            removedByHand.resolve(await deleteNamespace(region, during));
        },
      });
      for (const cluster of [before, during]) {
        await untilGone(platform, cluster);
        expect(await namespaceOf(region, cluster)).toBeUndefined();
        expect(await orphansOf(platform, cluster)).toEqual([]);
      }
      expect(await Promise.race([removedByHand.promise, "never"])).toContain("deleted");
    });

    it("has deletions stuck while the management API is down, orphans them on request, and finishes them all once it answers", async () => {
      const [after, orphaned, waiting] = await stalledClusters("after", "orphaned", "waiting");
      await management.disconnect();
      await untilCondition(region, waiting, "RegionReady", { status: "False" });
      for (const { id, name } of [after, orphaned, waiting]) {
        await remove(platform, name);
        await eventually(async () =>
          expect(await platform.api.admin.deletions.get.query({ id })).toMatchObject({
            stuckSince: expect.any(String),
            cause: expect.stringContaining(region.name),
          }),
        );
      }
      for (const cluster of [after, orphaned]) {
        await platform.api.admin.deletions.orphan.mutate({
          id: cluster.id,
          confirm: cluster.name,
          reason: "It is down.",
        });
        await untilGone(platform, cluster);
        const open = (await orphansOf(platform, cluster)).filter(({ state }) => state === "open");
        expect(open.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["processes", "route"]));
      }
      expect((await statusOf(platform, waiting.name)).phase).toBe("Deleting");

      await management.reconnect();
      // One of the namespaces is deleted by hand afterwards.
      await management.kubectl([
        "delete",
        "namespace",
        managementNamespace(after.id),
        "--wait=false",
        "--ignore-not-found",
      ]);
      await untilReaped(platform);
      await expectNothingLeft(after, orphaned, waiting);
      expect(await orphansOf(platform, waiting)).toEqual([]);
    });

    it("notices a management API that only goes silent, and its return", async () => {
      const cause = async () => (await platform.api.admin.regions.get.query({ region: region.name })).health.cause;
      await eventually(async () => (await cause()) === null);
      await management.freeze();
      await eventually(async () => (await cause()) !== null).finally(management.thaw);
      await eventually(async () => (await cause()) === null);
    });
  });
});
