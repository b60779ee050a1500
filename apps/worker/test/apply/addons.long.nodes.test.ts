import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { createAuthority } from "@airfield/pki";
import { eventually, kubectl, readKubeconfig, removeFolder, scratchFolder } from "@airfield/testkit";
import { describeWithNodes, startTestbed } from "@airfield/testkit/nodes";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { configMap, createTenant, kubeSystem, manifestOf, org, untilBundle } from "./tenant.ts";

const { core, apps } = kubeSystem;
const sockets = new Set();
const servers = [];
let folder;
let bed;
let platform;
let shop;

/** Accepts connections and never answers. */
async function listen(where) {
  const server = createServer((socket) => sockets.add(socket.on("error", () => undefined)));
  servers.push(server);
  await once(server.listen(where), "listening");
  return server;
}

async function change(spec, { ref } = shop) {
  await platform.api.clusters.update.mutate({ ...ref, spec });
  await platform.ready(ref.name);
}

async function imageOf(path) {
  return (await shop.get(`${apps}/${path}`)).spec.template.spec.containers[0].image;
}

describeWithNodes("add-ons", () => {
  beforeAll(async () => {
    folder = await scratchFolder("tunnel");
    const settings = { AIRFIELD_DRIFT_INTERVAL: "2s", AIRFIELD_APPLY_TIMEOUT: "5s", AIRFIELD_KONNECTIVITY_DIR: folder };
    bed = await startTestbed({ settings, address: "127.0.0.1" });
    platform = bed.platform;
    shop = await createTenant(platform, "shop");
    await shop.idle();
  });
  afterAll(async () => {
    shop?.close();
    for (const socket of sockets) socket.destroy();
    for (const server of servers) server.close();
    await bed?.close();
    await removeFolder(folder);
  });

  it("follows the Corefile, the registry and the endpoint, and replaces the pods", async () => {
    const rollout = async () => (await shop.get(`${apps}/daemonsets/kube-proxy`)).spec.template.metadata.annotations;
    const before = await rollout();
    const corefile = ".:53 {\n    whoami\n}\n";
    await change({
      endpoint: { hostname: "shop.example.test" },
      addons: { registry: "mirror.example.test/k8s", coreDns: { corefile } },
    });
    await shop.idle();
    expect((await shop.get(`${core}/configmaps/coredns`)).data.Corefile).toBe(corefile);
    expect(await imageOf("deployments/coredns")).toBe("mirror.example.test/k8s/coredns/coredns:v1.12.1");
    expect((await shop.get(`${core}/configmaps/kube-proxy`)).data["kubeconfig.conf"]).toContain("shop.example.test");
    expect(await rollout()).not.toEqual(before);
  });

  it("neither takes over nor deletes the tenant's own CoreDNS", async () => {
    const { spec } = await shop.get(`${apps}/deployments/coredns`);
    await change({ addons: { coreDns: { enabled: false } } });
    await eventually(async () => !("coredns" in (await shop.sets())));
    for (const path of [`${apps}/deployments/coredns`, `${core}/services/kube-dns`]) {
      expect(await shop.get(path)).toBeUndefined();
    }

    const own = await shop.send("POST", `${apps}/deployments`, { metadata: { name: "coredns" }, spec });
    const before = shop.writes().length;
    await change({ addons: { coreDns: { enabled: true, replicas: 3 } } });
    await eventually(async () => (await shop.sets()).coredns?.state === "failed");
    expect(await shop.condition()).toMatchObject({ status: "False", reason: "Conflict" });
    expect((await shop.results("coredns"))["Deployment/coredns"].message).toContain("coreDns.enabled to false");
    await change({ addons: { coreDns: { enabled: false } } });
    await eventually(async () => !("coredns" in (await shop.sets())));
    expect(shop.writes().slice(before)).toEqual([]);
    expect((await shop.get(`${apps}/deployments/coredns`)).metadata).toMatchObject({
      uid: own.metadata.uid,
      generation: 1,
    });

    await shop.send("DELETE", `${apps}/deployments/coredns`);
    await change({ addons: { coreDns: { enabled: true } } });
    await eventually(async () => expect((await shop.sets()).coredns?.state).toBe("applied"));
  });

  it("applies Konnectivity's manifests, and sends traffic to its server only once there is one", async () => {
    const { certificate } = await createAuthority({ commonName: "tunnel", lifetimeSeconds: 3600, now: new Date() });
    const konnectivity = { enabled: true, serverAddress: "127.0.0.1:8132", certificateAuthority: certificate };
    await change({ addons: { konnectivity } });
    await eventually(async () => expect((await shop.sets()).konnectivity).toMatchObject({ applied: 4, total: 4 }));
    expect((await shop.condition()).message).toContain("still dials nodes directly");

    const kubelet = await listen({ host: "127.0.0.1", port: 0 });
    const status = {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port: kubelet.address().port } },
    };
    await shop.send("POST", "/api/v1/nodes", { metadata: { name: "one" }, status });
    const pod = { nodeName: "one", containers: [{ name: "main", image: "example.test/none" }] };
    await eventually(() =>
      shop.send("POST", "/api/v1/namespaces/default/pods", { metadata: { name: "one" }, spec: pod }),
    );
    const { server } = readKubeconfig(shop.kubeconfig);
    const askForLogs = () => kubectl(shop.kubeconfig, ["logs", "one", "--request-timeout=2s", `--server=${server}`]);
    let direct = 0;
    kubelet.on("connection", () => direct++);
    await eventually(() => askForLogs().then(() => direct > 0));

    let tunnelled = "";
    const tunnel = await listen({ path: join(folder, `${shop.id}.sock`) });
    tunnel.on("connection", (socket) => socket.on("data", (bytes) => (tunnelled += bytes)));
    await change({ addons: { konnectivity: { serverAddress: "127.0.0.1:8133" } } });
    direct = 0;
    await eventually(() => askForLogs().then(() => expect(tunnelled).toContain("PRI * HTTP/2.0")));
    expect(direct).toBe(0);
    await eventually(async () => (await shop.condition()).status === "True");
    for (const socket of sockets) socket.destroy();
    await change({ addons: { konnectivity: null } });
    await eventually(async () => !("konnectivity" in (await shop.sets())));
  });

  it("reports writes that a dead webhook blocks, and holds up no other kind, no change and no deletion", async () => {
    const hook = await listen({ host: "127.0.0.1", port: 0 });
    const doomed = await createTenant(platform, "doomed");
    onTestFinished(doomed.close);
    await doomed.idle();
    const webhook = {
      name: "dead.example.test",
      clientConfig: { url: `https://127.0.0.1:${hook.address().port}` },
      rules: [
        { apiGroups: ["", "apps"], apiVersions: ["*"], operations: ["*"], resources: ["configmaps", "daemonsets"] },
      ],
      failurePolicy: "Fail",
      timeoutSeconds: 30,
      sideEffects: "None",
      admissionReviewVersions: ["v1"],
    };
    const hooks = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
    await doomed.send("POST", hooks, { metadata: { name: "dead" }, webhooks: [webhook] });
    const trial = "/api/v1/namespaces/default/configmaps?dryRun=All&timeout=1s";
    await eventually(() => expect(doomed.send("POST", trial, configMap("trial"))).rejects.toThrow());

    await change({ addons: { kubeProxy: { mode: "nftables" } } }, doomed);
    const maps = Array.from({ length: 200 }, (_, index) => configMap(`map-${index}`));
    const account = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "spared" } };
    const create = (name, objects) =>
      platform.api.bundles.create.mutate({ org, name, cluster: "doomed", manifest: manifestOf(...objects) });
    await create("hung", maps);
    await create("spared", [account]);
    await untilBundle(platform, "spared", "applied");
    const { clusters } = await untilBundle(platform, "hung", "failed");
    expect(clusters[0]).toMatchObject({ applied: 0, failed: 200 });
    expect(await doomed.condition()).toMatchObject({
      status: "False",
      reason: "WritesBlocked",
      message: expect.stringMatching(/^kube-proxy: ConfigMap kube-system\/kube-proxy.*webhook/),
    });

    const leased = async (kind) =>
      (
        await platform.sql(`SELECT FROM "Lease" WHERE kind = $1 AND "clusterId" = $2 AND "expiresAt" > now()`, [
          kind,
          doomed.id,
        ])
      ).length === 1;
    await eventually(async () => (await leased("apply")) && !(await leased("reconcile")));
    expect((await platform.api.clusters.get.query(doomed.ref)).status.phase).toBe("Ready");
    await platform.api.clusters.delete.mutate(doomed.ref);
    await eventually(async () => (await platform.api.clusters.list.query({ org })).items.length === 1);
    expect(await platform.api.bundles.get.query({ org, name: "hung" })).toMatchObject({ cluster: null, clusters: [] });
  });
});
