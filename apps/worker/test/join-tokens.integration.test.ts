import { eventually, kubectl, startPlatform, type TestPlatform, tenantClient } from "@airfield/testkit";
import { addPerson } from "@airfield/testkit/identity";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { conditionOf, kubeconfigOf, org, statusOf } from "./support.ts";

const name = "shop";
const ref = { org, name };
let platform: TestPlatform;
let kubeconfig: string;

beforeAll(async () => {
  platform = await startPlatform({ settings: { AIRFIELD_ROTATION_PAUSE: "1s" } });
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
