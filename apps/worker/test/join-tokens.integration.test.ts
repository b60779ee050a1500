import { eventually, kubectl, startPlatform, type TestPlatform, tenantClient } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { conditionOf, kubeconfigOf, org, statusOf } from "./support.ts";

const name = "shop";
const ref = { org, name };
let platform: TestPlatform;
let kubeconfig: string;

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_ROTATION_PAUSE: "1s", AIRFIELD_DRIFT_INTERVAL: "1h" } });
  await platform.api.clusters.create.mutate(ref);
});
afterAll(() => platform?.close());

const create = (more = {}) => platform.api.clusters.joinTokens.create.mutate({ ...ref, ...more });
const stateOf = async (id: string) =>
  (await platform.api.clusters.joinTokens.list.query(ref)).items.find((token) => token.id === id)?.state;
const nodes = async (page = {}) => platform.api.clusters.nodes.query({ ...ref, ...page });

async function answerTo(token: string) {
  const client = tenantClient(kubeconfig, { token });
  const path = "/api/v1/namespaces/kube-system/configmaps/kubelet-config";
  return (await client.send("GET", path).finally(() => client.close())).status;
}

async function clusterInfo() {
  const { stdout } = await kubectl(kubeconfig, ["get", "configmap", "cluster-info", "-n", "kube-public", "-o", "json"]);
  return JSON.parse(stdout).data;
}

async function run(words: string, stdin?: object) {
  const result = await kubectl(kubeconfig, words.split(" "), { stdin: JSON.stringify(stdin) });
  expect(result).toMatchObject({ code: 0 });
  return result.stdout;
}

describe("join tokens", () => {
  it("are refused until the cluster is Ready, and with a lifetime out of range", async () => {
    await expect(create()).rejects.toThrow("not Ready yet");
    await platform.ready(name);
    kubeconfig = await kubeconfigOf(platform, name);
    for (const ttl of ["soon", "9s", "8d"]) await expect(create({ ttl })).rejects.toThrow("ttl");
    expect((await platform.api.clusters.joinTokens.list.query(ref)).items).toEqual([]);
  });

  it("work as soon as they are given, warn of loopback, and leave no secret in Postgres", async () => {
    const { id, token, warnings } = await create();
    expect(await clusterInfo()).toHaveProperty(`jws-kubeconfig-${id}`);
    expect(await answerTo(token)).toBe(200);
    expect(warnings).toEqual([expect.stringMatching(/only on loopback.*AIRFIELD_ADDRESS/)]);

    const tables = await platform.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
    const rows = await Promise.all(tables.map(({ tablename }) => platform.sql(`SELECT * FROM "${tablename}"`)));
    expect(JSON.stringify(rows)).toContain("cluster.create_join_token");
    expect(JSON.stringify(rows)).not.toContain(token.split(".")[1]);
    expect(await platform.sql(`SELECT "sealedSecret" FROM "JoinToken"`)).toEqual([{ sealedSecret: null }]);
  });

  it.each([
    ["join", "rolebinding airfield:cluster-info -n kube-public"],
    ["join", "rolebinding airfield:node-config -n kube-system"],
    ["join", "configmap kubeadm-config -n kube-system"],
    ["join", "configmap kubelet-config -n kube-system"],
    ["join", "clusterrolebinding airfield:get-nodes"],
    ["join", "clusterrolebinding airfield:node-bootstrap"],
    ["move", "clusterrolebinding airfield:node-bootstrap"],
    ["move", "clusterrolebinding airfield:approve-joining-nodes"],
  ])("to %s are not given before the cluster has its %s", async (purpose, object) => {
    await run(`delete ${object}`);
    const { token } = await create({ purpose });
    expect(await answerTo(token)).toBe(200);
    await run(`get ${object}`);
  });

  it("are refused, and revoked, while the cluster keeps a node from using them", async () => {
    const apiVersion = "admissionregistration.k8s.io/v1";
    const metadata = { name: "no-bindings" };
    const rule = { apiGroups: ["*"], apiVersions: ["*"], operations: ["CREATE"], resources: ["clusterrolebindings"] };
    const policy = { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: "false" }] };
    const binding = { policyName: metadata.name, validationActions: ["Deny"] };
    await run("create -f -", { apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec: policy });
    await run("create -f -", { apiVersion, kind: "ValidatingAdmissionPolicyBinding", metadata, spec: binding });
    const trial = "create clusterrolebinding trial --clusterrole=view --dry-run=server".split(" ");
    await eventually(async () => expect((await kubectl(kubeconfig, trial)).stderr).toContain(metadata.name));
    await run("delete clusterrolebinding airfield:node-bootstrap");
    const active = async () =>
      (await platform.api.clusters.joinTokens.list.query(ref)).items.filter(({ state }) => state === "active");
    const before = await active();

    await expect(create()).rejects.toThrow("No node could use the token: a node may not ask for a certificate.");
    expect(await active()).toEqual(before);

    await run(`delete validatingadmissionpolicybinding ${metadata.name}`);
    await eventually(() => run(trial.join(" ")));
    expect(await answerTo((await create()).token)).toBe(200);
  });

  it("stop working when they expire, and are then cleaned away", async () => {
    const { id, token } = await create({ ttl: "15s" });
    await eventually(async () => expect(await clusterInfo()).not.toHaveProperty(`jws-kubeconfig-${id}`));
    await eventually(async () => expect(await answerTo(token)).toBe(401));
    expect(await stateOf(id)).toBe("expired");
  });

  it("stop working when they are revoked", async () => {
    const { id, token } = await create();
    const revoke = (id: string) => platform.api.clusters.joinTokens.revoke.mutate({ ...ref, id });
    expect(await revoke(id)).toMatchObject({ state: "revoked" });
    await eventually(async () => expect(await answerTo(token)).toBe(401));
    expect(await revoke(id)).toMatchObject({ state: "revoked" });
    await expect(revoke("absent")).rejects.toThrow("join token");
  });

  it("go with the member who made them, also while no worker runs", async () => {
    const person = await addPerson(platform, { org, role: "member" });
    const { id, token } = await person.api.clusters.joinTokens.create.mutate(ref);
    await platform.stopWorkers();
    await platform.api.members.remove.mutate({ org, member: person.id });
    expect(await stateOf(id)).toBe("revoking");
    platform.startWorker();
    await eventually(async () => expect(await stateOf(id)).toBe("revoked"));
    await eventually(async () => expect(await answerTo(token)).toBe(401));
  });
});

describe("nodes of unknown origin", () => {
  it("are listed page by page, whatever they say of themselves", async () => {
    for (const node of ["a", "b"]) {
      const status = { nodeInfo: { kubeletVersion: "v1.33.0", osImage: "odd\u0000text" } };
      const stdin = JSON.stringify({ apiVersion: "v1", kind: "Node", metadata: { name: node }, status });
      expect((await kubectl(kubeconfig, ["create", "-f", "-"], { stdin })).code).toBe(0);
    }
    await eventually(async () => expect((await nodes()).items).toHaveLength(2));
    const { items, nextCursor } = await nodes({ limit: 1 });
    expect(items).toMatchObject([{ name: "a", ready: false, kubeletVersion: "v1.33.0", system: "odd text" }]);
    expect(await nodes({ cursor: nextCursor })).toMatchObject({ items: [{ name: "b" }], nextCursor: null });
  });

  it("keep a former hostname from being retired, and leave the list when deleted", async () => {
    for (const hostname of ["old.example.test", "new.example.test"]) {
      await platform.api.clusters.update.mutate({ ...ref, spec: { endpoint: { hostname } } });
      await platform.ready(name);
    }
    await eventually(async () => expect((await clusterInfo()).kubeconfig).toContain("https://new.example.test:"));
    const ending = platform.api.clusters.endHostnameGrace.mutate({ ...ref, hostname: "old.example.test" });
    await expect(ending).rejects.toThrow("Nodes a, b still depend on old.example.test");
    await kubectl(kubeconfig, ["delete", "node", "b"]);
    await eventually(async () => expect((await nodes()).items).toMatchObject([{ name: "a" }]));
  });

  it("keep a CA from being retired, unless that is forced", async () => {
    const before = (await clusterInfo()).kubeconfig;
    await platform.api.clusters.rotate.mutate({ ...ref, target: "ca" });
    await expect(platform.api.clusters.confirmRotation.mutate(ref)).rejects.toThrow(
      "Node a still depends on the old CA",
    );
    await eventually(async () => expect((await statusOf(platform, name)).rotation.stage).toBe("waiting"));
    await eventually(async () => expect((await clusterInfo()).kubeconfig).not.toBe(before));
    expect((await create()).caCertHashes).toHaveLength(2);

    await platform.api.clusters.confirmRotation.mutate({ ...ref, force: true });
    await eventually(async () => expect((await statusOf(platform, name)).rotation).toBeNull());
    expect(conditionOf(await statusOf(platform, name), "NodesMoved")).toBeUndefined();
    expect((await create()).caCertHashes).toHaveLength(1);
  });
});
