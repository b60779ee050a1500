import { managementNamespace } from "@airfield/k8s";
import { canListen } from "@airfield/local";
import { eventually, kubectl, readKubeconfig } from "@airfield/testkit";
import {
  describeWithNodes,
  managementNodeAddress,
  routerSettings,
  startIngressProxy,
  startKubernetesRegion,
  type TestRegion,
} from "@airfield/testkit/nodes";
import { ask, callerOf, startTraffic } from "@airfield/testkit/runtime-contract";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { inStore, orphansOf, remove, untilGone, untilReaped } from "../datastores/support.ts";
import { untilAsleep } from "../sleep/support.ts";
import { configMaps, kubeconfigOf, org, statusOf } from "../support.ts";
import { deleteNamespace, inNamespace, namespaceOf, podsOf, untilCondition, writesOfPasses } from "./support.ts";

describeWithNodes("a region on a management cluster", () => {
  let region: TestRegion;
  let platform: TestRegion["platform"];
  let management: TestRegion["management"];
  let proxy;

  const create = (name, spec) =>
    platform.api.clusters.create.mutate({ org, name, spec: { region: region.name, ...spec } });

  async function expectNothingLeft(...clusters) {
    for (const cluster of clusters) {
      await untilGone(platform, cluster);
      expect(await namespaceOf(region, cluster)).toBeUndefined();
    }
    const objects = await management.kubectl(["get", "all,secrets,ingresses,networkpolicies,endpointslices", "-A"]);
    expect(clusters.filter(({ id }) => objects.includes(id))).toEqual([]);
    expect(await inStore(management.etcd)).toEqual([]);
  }

  beforeAll(async () => {
    const settings = {
      AIRFIELD_DATASTORE_CHECK_INTERVAL: "1s",
      AIRFIELD_DELETION_STUCK_AFTER: "2s",
      AIRFIELD_WAKER_HOST: routerSettings.ingress.address,
      AIRFIELD_WAKE_HOLD: "60s",
    };
    const exposure = {
      service: { type: "NodePort", nodeAddress: managementNodeAddress },
      router: routerSettings.ingress,
    };
    region = await startKubernetesRegion({ settings }, { versions: ["1.33.4", "1.34.3"], settings: exposure });
    ({ platform, management } = region);
    proxy = await startIngressProxy(management, "ingress");
  });
  afterEach(async ({ task }) => {
    if (task.result?.state !== "fail") return;
    const { items } = await platform.api.clusters.list.query({ org });
    const unmet = items.map(({ name, status }) => [name, status.conditions.filter((each) => each.status !== "True")]);
    console.error(JSON.stringify(unmet), await management.describe());
  });
  afterAll(async () => {
    await proxy?.close();
    await region?.close();
  });

  describe("a cluster's life", () => {
    const name = "shop";
    let shop;
    let kubeconfig: string;

    async function update(spec) {
      await platform.api.clusters.update.mutate({ org, name, spec });
      return platform.ready(name);
    }
    const keptStatus = async () => (await ask(callerOf(kubeconfig), { path: `${configMaps}/kept` })).status;
    const budgets = () => inNamespace(region, shop, "get", "poddisruptionbudgets", "-o", "name");
    const containers = async () =>
      (await podsOf(region, shop)).map(({ status }) => status.containerStatuses[0].containerID);

    it("runs as restricted pods without a token, and answers kubectl", async () => {
      await create(name, { version: "1.33", replicas: 2, sleep: { wakeOnConnect: true } });
      shop = await platform.ready(name);
      kubeconfig = await kubeconfigOf(platform, name);
      expect(await kubectl(kubeconfig, ["create", "configmap", "kept"])).toMatchObject({ code: 0 });

      expect((await namespaceOf(region, shop)).metadata.labels["pod-security.kubernetes.io/enforce"]).toBe(
        "restricted",
      );
      const volumes = (await podsOf(region, shop)).map(({ spec }) => spec.volumes.map((volume) => volume.name));
      expect(volumes).toEqual(Array(6).fill(["files", "state"]));
      const stat = ["stat", "-Lc", "%a %g", "/etc/airfield/api-server.pem"];
      expect(await inNamespace(region, shop, "exec", "deployment/api-server", "--", ...stat)).toBe("440 65532\n");
      expect(await inNamespace(region, shop, "get", "secret", "scheduler", "-o", "json")).not.toContain(
        "cluster-signer",
      );
      expect(await budgets()).toContain("api-server");
    });

    it("writes nothing in further passes, yet repairs what has drifted", async () => {
      expect(await writesOfPasses(region, shop)).toEqual([]);
      const patch = ["patch", "networkpolicy", "api-server", "--type=merge", '--patch={"spec":{"egress":[{}]}}'];
      const writes = await writesOfPasses(region, shop, () => inNamespace(region, shop, ...patch));
      expect(writes.filter((write) => !write.endsWith(managementNamespace(shop.id)))).toEqual([
        expect.stringMatching(/^patch .*\/networkpolicies\/api-server$/),
      ]);
      expect(await inNamespace(region, shop, "get", "networkpolicy", "api-server", "-o", "json")).toContain(
        "169.254.0.0/16",
      );
    });

    it("fails no request while a pod is deleted, nor through an upgrade", async () => {
      const stopTraffic = startTraffic(callerOf(kubeconfig));
      const [pod] = await podsOf(region, shop, "airfield/role=api-server");
      await inNamespace(region, shop, "delete", "pod", pod.metadata.name);
      await update({ version: "1.34" });
      const { rounds, failures } = await stopTraffic();
      expect(failures).toEqual([]);
      expect(Math.min(...rounds)).toBeGreaterThan(5);
      const images = (await podsOf(region, shop)).map(({ spec }) => spec.containers[0].image);
      expect(images).toEqual(Array(6).fill(expect.stringContaining(":v1.34.")));
    });

    it("has no disruption budget with a single replica", async () => {
      await update({ replicas: 1 });
      expect(await budgets()).toBe("");
      expect(await podsOf(region, shop)).toHaveLength(3);
    });

    it("sleeps without pods or writes, and serves the very request that wakes it", async () => {
      await platform.api.clusters.sleep.mutate({ org, name });
      await untilAsleep(platform, name);
      expect(await podsOf(region, shop)).toEqual([]);
      expect(await writesOfPasses(region, shop)).toEqual([]);
      const { host, port } = await platform.core.store.wakerPorts.find(shop.id);
      await eventually(async () => !(await canListen(host, port)));

      expect(await keptStatus()).toBe(200);
      await platform.ready(name);
    });

    it("rebuilds a deleted namespace with the same address, keys and data", async () => {
      const { uid } = (await namespaceOf(region, shop)).metadata;
      await deleteNamespace(region, shop);
      await untilCondition(region, shop, "EndpointReady", { message: expect.stringContaining("namespace") });
      await platform.ready(name);
      expect((await namespaceOf(region, shop)).metadata.uid).not.toBe(uid);
      expect(await keptStatus()).toBe(200);
    });

    it("changes its hostname through an Ingress, with no restart", async () => {
      const { address, port } = routerSettings.ingress;
      const before = await containers();
      for (const hostname of ["first.example.test", "second.example.test"]) {
        await update({ endpoint: { hostname } });
        const named = await kubeconfigOf(platform, name);
        expect(readKubeconfig(named).server).toBe(`https://${hostname}:${port}`);
        const byName = [`--server=https://${address}:${port}`, `--tls-server-name=${hostname}`];
        expect(await kubectl(named, [...byName, "get", "configmap", "kept"])).toMatchObject({ code: 0 });
      }
      expect(await containers()).toEqual(before);
    });

    it("leaves nothing when it is deleted", async () => {
      await remove(platform, name);
      await expectNothingLeft(shop);
      expect(await orphansOf(platform, shop)).toEqual([]);
      expect((await management.node.run("grep -l etcd-prefi[x] /proc/[0-9]*/cmdline")).stdout).toBe("");
    });
  });

  describe("trouble", () => {
    const clusters = {};

    // The node has no image of this version, so these clusters cost no processes.
    it("says in plain words that a pod has no node, and then that it has no image", async () => {
      await management.kubectl(["cordon", management.node.name]);
      for (const name of ["before", "during", "after", "orphaned", "patient"]) {
        clusters[name] = await create(name, { version: "1.32" });
      }
      await untilCondition(region, clusters.before, "ControlPlaneReady", {
        reason: "Unschedulable",
        message: expect.stringContaining("No node of the region can take the API server"),
      });
      await management.kubectl(["uncordon", management.node.name]);
      for (const cluster of Object.values(clusters)) {
        await untilCondition(region, cluster, "ControlPlaneReady", {
          reason: "ImagePullFailed",
          message: expect.stringContaining("kube-apiserver:v1.32.3 cannot be pulled"),
        });
      }
    });

    it("ends a deletion cleanly when the namespace is deleted by hand before it, or during it", async () => {
      const { before, during } = clusters;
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

    it("has deletions stuck while the management API is down, and orphans them on request", async () => {
      const { after, orphaned, patient } = clusters;
      await management.disconnect();
      await untilCondition(region, patient, "RegionReady", { status: "False" });
      for (const { id, name } of [after, orphaned, patient]) {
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
      expect((await statusOf(platform, patient.name)).phase).toBe("Deleting");
    });

    it("finishes them all once it answers, also one whose namespace was deleted by hand afterwards", async () => {
      const { after, orphaned, patient } = clusters;
      await management.reconnect();
      await management.kubectl([
        "delete",
        "namespace",
        managementNamespace(after.id),
        "--wait=false",
        "--ignore-not-found",
      ]);
      await untilReaped(platform);
      await expectNothingLeft(after, orphaned, patient);
      expect(await orphansOf(platform, patient)).toEqual([]);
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
