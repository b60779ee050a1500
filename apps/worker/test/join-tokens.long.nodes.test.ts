import { eventually, freePort, kubectl, type TestPlatform, tenantClient } from "@airfield/testkit";
import { describeWithNodes, startTestbed } from "@airfield/testkit/nodes";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { kubeconfigOf, org, statusOf } from "./support.ts";

const name = "shop";
const ref = { org, name };
const joiningGroup = "system:bootstrappers:kubeadm:default-node-token";
let bed;
let platform: TestPlatform;
let kubeconfig: string;

const create = (more = {}) => platform.api.clusters.joinTokens.create.mutate({ ...ref, ...more });
const stateOf = async (id: string) =>
  (await platform.api.clusters.joinTokens.list.query(ref)).items.find((token) => token.id === id)?.state;

async function answerTo(token: string) {
  const client = tenantClient(kubeconfig, { token });
  const path = "/api/v1/namespaces/kube-system/configmaps/kubelet-config";
  return (await client.send("GET", path).finally(() => client.close())).status;
}

async function clusterInfo() {
  const { stdout } = await kubectl(kubeconfig, ["get", "configmap", "cluster-info", "-n", "kube-public", "-o", "json"]);
  return JSON.parse(stdout).data;
}

async function run(words: string, ...more: string[]) {
  const result = await kubectl(kubeconfig, [...words.split(" "), ...more]);
  expect(result).toMatchObject({ code: 0 });
  return result.stdout;
}

/** Deletes an object for good, as far as the API server's caches and any repair still under way go. */
async function remove(object: string, right?: string) {
  const asked =
    `auth can-i ${right} --as=system:anonymous --as-group=system:authenticated --as-group=${joiningGroup}`.split(" ");
  await eventually(async () => {
    await run(`delete ${object} --ignore-not-found`);
    if (right) expect((await kubectl(kubeconfig, asked)).stdout).toMatch(/^no/);
  });
}

describeWithNodes("join tokens", () => {
  beforeAll(async () => {
    bed = await startTestbed({ settings: { AIRFIELD_DRIFT_INTERVAL: "1h" }, address: "127.0.0.1" });
    platform = bed.platform;
    await platform.api.clusters.create.mutate(ref);
    await platform.ready(name);
    kubeconfig = await kubeconfigOf(platform, name);
  });
  afterAll(() => bed?.close());

  it.each([
    ["join", "rolebinding airfield:cluster-info -n kube-public", "get configmap/cluster-info -n kube-public"],
    ["join", "rolebinding airfield:node-config -n kube-system", "get configmap/kubelet-config -n kube-system"],
    ["join", "configmap kubeadm-config -n kube-system", undefined],
    ["join", "configmap kubelet-config -n kube-system", undefined],
    ["join", "clusterrolebinding airfield:get-nodes", "get nodes"],
    ["join", "clusterrolebinding airfield:node-bootstrap", "create csr"],
    ["move", "clusterrolebinding airfield:node-bootstrap", "create csr"],
    ["move", "clusterrolebinding airfield:approve-joining-nodes", "create csr --subresource=nodeclient"],
  ])("to %s are not given before the cluster has its %s", async (purpose, object, right) => {
    await remove(object, right);
    const { token } = await create({ purpose });
    expect(await answerTo(token)).toBe(200);
    await run(`get ${object}`);
  });

  it("are not given while kubeadm-config names another version", async () => {
    const data = { ClusterConfiguration: "kubernetesVersion: v1.20.0\n" };
    await run("patch configmap kubeadm-config -n kube-system --patch", JSON.stringify({ data }));
    await create();
    const { version } = await statusOf(platform, name);
    expect(await run("get configmap kubeadm-config -n kube-system -o yaml")).toContain(
      `kubernetesVersion: v${version}`,
    );
  });

  it("stop working when they expire, and are then cleaned away", async () => {
    const { id, token } = await create({ ttl: "15s" });
    await eventually(async () => expect(await clusterInfo()).not.toHaveProperty(`jws-kubeconfig-${id}`));
    await eventually(async () => expect(await answerTo(token)).toBe(401));
    expect(await stateOf(id)).toBe("expired");
  });

  describe("while a policy refuses new bindings", () => {
    const apiVersion = "admissionregistration.k8s.io/v1";
    const metadata = { name: "no-bindings" };
    const trial = "create clusterrolebinding trial --clusterrole=view --dry-run=server";
    const active = async () =>
      (await platform.api.clusters.joinTokens.list.query(ref)).items.filter(({ state }) => state === "active");

    beforeEach(async () => {
      const rule = { apiGroups: ["*"], apiVersions: ["*"], operations: ["CREATE"], resources: ["clusterrolebindings"] };
      const policy = { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: "false" }] };
      const binding = { policyName: metadata.name, validationActions: ["Deny"] };
      const items = [
        { apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec: policy },
        { apiVersion, kind: "ValidatingAdmissionPolicyBinding", metadata, spec: binding },
      ];
      const stdin = JSON.stringify({ apiVersion: "v1", kind: "List", items });
      expect(await kubectl(kubeconfig, ["create", "-f", "-"], { stdin })).toMatchObject({ code: 0 });
      await eventually(async () =>
        expect((await kubectl(kubeconfig, trial.split(" "))).stderr).toContain(metadata.name),
      );
      await remove("clusterrolebinding airfield:node-bootstrap", "create csr");
    });

    afterEach(async () => {
      const kinds = "validatingwebhookconfiguration,validatingadmissionpolicybinding,validatingadmissionpolicy";
      await run(`delete ${kinds} ${metadata.name} --ignore-not-found`);
      await eventually(() => run(trial));
      await eventually(() => run("auth can-i get nodes"));
    });

    it("are refused and revoked, naming what a node lacks", async () => {
      const before = await active();
      await expect(create()).rejects.toThrow("No node could use the token: a node may not ask for a certificate.");
      expect(await active()).toEqual(before);
    });

    it("say so when they run out during the wait", async () => {
      await expect(create({ ttl: "10s" })).rejects.toThrow("revoked or ran out");
    });

    it("are given once the policy is gone, whatever a webhook does to access reviews", async () => {
      const webhook = {
        name: "dead.example.test",
        clientConfig: { url: `https://127.0.0.1:${await freePort()}` },
        rules: [{ apiGroups: ["authorization.k8s.io"], apiVersions: ["*"], operations: ["*"], resources: ["*"] }],
        sideEffects: "None",
        admissionReviewVersions: ["v1"],
      };
      const stdin = JSON.stringify({
        apiVersion,
        kind: "ValidatingWebhookConfiguration",
        metadata,
        webhooks: [webhook],
      });
      expect(await kubectl(kubeconfig, ["create", "-f", "-"], { stdin })).toMatchObject({ code: 0 });
      await run(`delete validatingadmissionpolicybinding ${metadata.name}`);
      await eventually(() => run(trial));
      const review = ["auth", "can-i", "get", "nodes"];
      await eventually(async () => expect((await kubectl(kubeconfig, review)).stderr).toContain(webhook.name));
      expect(await answerTo((await create()).token)).toBe(200);
    });
  });
});
