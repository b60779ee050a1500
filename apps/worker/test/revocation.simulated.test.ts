import { describe, expect, it } from "vitest";
import { name, ref, simulateCluster } from "./simulated-cluster.ts";
import { org } from "./support.ts";

async function setUp(spec = {}, options = {}) {
  const cluster = await simulateCluster(spec, options);
  const { sim, api, id } = cluster;
  return {
    ...cluster,
    pending: async () => (await api.revocations.list.query({ org, state: "pending" })).items,
    serverStarts: () => sim.runtime.starts.filter((each) => each.clusterId === id && each.component === "apiServer"),
    async keyWithKubeconfig(keyName, ttl = "1h") {
      const key = await api.apiKeys.create.mutate({ org, name: keyName, role: "member" });
      await sim.clientFor(key.token).clusters.kubeconfig.mutate({ ...ref, ttl });
      return key;
    },
    async revoke(key) {
      await api.apiKeys.revoke.mutate({ org, id: key.id });
      await sim.settle();
    },
  };
}

describe("a revocation", () => {
  it("is pending until the runtime takes it, the old API servers are gone and the new ones refuse", async () => {
    const { sim, api, id, events, pending, keyWithKubeconfig, revoke, status } = await setUp({ replicas: 2 });
    const key = await keyWithKubeconfig("deploy");
    const plane = sim.runtime.planes.get(id);
    const old = plane.servers;
    const reconnect = sim.runtime.disconnect("ENOSPC: no space left on device");
    const reload = plane.keepLoadedCas();
    const letStop = sim.runtime.hold(({ kind }) => kind === "stop");

    await revoke(key);
    expect(await pending()).toMatchObject([
      { cluster: name, kind: "kubeconfigs", subject: "apikey:deploy", message: expect.stringContaining("ENOSPC") },
    ]);
    reconnect();
    await sim.settle();
    await sim.advance("6s");
    expect(old.map(({ state }) => state)).toEqual(["stopping", "stopping"]);
    expect(await pending()).toMatchObject([{ message: expect.stringContaining("connections that are open") }]);
    letStop();
    await sim.advance("4s");
    expect(await pending()).toMatchObject([{ message: expect.stringContaining("refuse new requests") }]);
    reload();
    await sim.advance("1m");

    const { items } = await api.revocations.list.query({ org });
    expect(items).toMatchObject([{ state: "inForce", message: "", inForceAt: expect.any(String) }]);
    expect(await events("cluster.revocation_in_force")).toMatchObject([{ data: { revocationId: items[0].id } }]);
    expect((await status()).phase).toBe("Ready");
  });

  it("refuses a join token from the first moment of a wake, and comes into force in a deletion that is stuck", async () => {
    const { sim, api, id, pending, keyWithKubeconfig, revoke } = await setUp({}, { etcd: {} });
    const key = await keyWithKubeconfig("deploy");
    const token = await api.clusters.joinTokens.create.mutate(ref);
    await api.clusters.sleep.mutate(ref);
    await sim.settle();
    await api.clusters.joinTokens.revoke.mutate({ ...ref, id: token.id });
    const letStart = sim.runtime.hold(({ kind }) => kind === "start");
    await api.clusters.wake.mutate(ref);
    await sim.settle();
    const [starting] = sim.runtime.processes(id, "apiServer");
    expect(sim.runtime.planes.get(id).denies(starting, `system:bootstrap:${token.id}`)).toBe(true);
    expect(await pending()).toMatchObject([{ kind: "joinToken", subject: token.id }]);
    letStart();
    await sim.ready(name);
    await sim.advance("3s");
    expect(await pending(), "API servers remember it").toHaveLength(1);
    await sim.advance("12s");
    expect(await pending()).toEqual([]);

    await sim.etcd.stop();
    await api.clusters.delete.mutate(ref);
    await revoke(key);
    expect((await api.revocations.list.query({ org })).items).toMatchObject([
      { state: "inForce" },
      { state: "inForce" },
    ]);
  });

  it("restarts once more for a whole burst, without end for none, and not for access that cannot be connected", async () => {
    const { sim, api, id, pending, serverStarts, keyWithKubeconfig, revoke, update } = await setUp();
    const restartsOf = async (work) => {
      const before = serverStarts().length;
      await work();
      await sim.advance("21s");
      expect(await pending()).toEqual([]);
      return serverStarts().length - before;
    };
    expect(
      await restartsOf(async () => revoke(await api.apiKeys.create.mutate({ org, name: "idle", role: "member" }))),
    ).toBe(0);

    // Its watch may still be open, days after the certificate and the other grants' rows have gone.
    const [expired, cutOff] = [await keyWithKubeconfig("expired", "2s"), await keyWithKubeconfig("cut-off", "2s")];
    await sim.advance("3s");
    await sim.core.store.grants.removeExpired(sim.clock.now());
    expect(await restartsOf(() => revoke(expired))).toBe(1);
    expect(await restartsOf(() => revoke(cutOff))).toBe(0);

    const keys = [];
    for (const index of [1, 2, 3, 4]) keys.push(await keyWithKubeconfig(`burst-${index}`));
    expect(
      await restartsOf(async () => {
        for (const key of keys) await revoke(key);
      }),
    ).toBe(2);
    await sim.advance("21s");

    // These are the fourth to sixth in a day, which would be a loop if nothing had asked for them.
    const allow = (...allowedCidrs) => restartsOf(() => update({ endpoint: { allowedCidrs } }));
    expect(await allow("10.0.0.0/8")).toBe(1);
    expect(await allow("10.0.0.0/8", "192.0.2.0/24")).toBe(0);
    expect(await allow("10.0.0.0/9", "192.0.2.0/24")).toBe(1);
    expect(await allow()).toBe(0);

    await sim.core.store.revocations.removeBefore(sim.clock.now());
    expect(await restartsOf(() => sim.core.jobs.enqueue("provision", id))).toBe(0);

    const sleeper = await keyWithKubeconfig("sleeper");
    await api.clusters.sleep.mutate(ref);
    await sim.settle();
    expect(await restartsOf(() => revoke(sleeper))).toBe(0);
  });
});
