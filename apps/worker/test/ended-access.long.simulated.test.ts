import { adaptRestoredDatabase, bootstrapOperator } from "@airfield/core";
import { accessEpoch } from "@airfield/domain";
import { addPerson } from "@airfield/testkit/identity";
import { simulate } from "@airfield/testkit/simulation";
import { describe, expect, it } from "vitest";
import { name, ref, simulateCluster } from "./simulated-cluster.ts";
import { org } from "./support.ts";

const serverStarts = (sim) => sim.runtime.starts.filter(({ component }) => component === "apiServer").length;
const revocations = async (api) => (await api.revocations.list.query({ org })).items;

it("ends the connections of a key or token that expires, once, and nothing else that it made", async () => {
  const { sim, api } = await simulateCluster();
  const key = await api.apiKeys.create.mutate({ org, name: "ci", role: "admin", expiresIn: "2m" });
  const token = await api.tokens.create.mutate({ name: "laptop", expiresIn: "4m" });
  await api.apiKeys.create.mutate({ org, name: "idle", role: "admin", expiresIn: "30s" });
  for (const client of [api, sim.clientFor(key.token), sim.clientFor(token.token)]) {
    await client.clusters.kubeconfig.mutate({ ...ref, ttl: "10s" });
  }
  await sim.clientFor(key.token).invitations.create.mutate({ org, email: "new@example.test" });
  const before = serverStarts(sim);
  const startsAfter = (time) => sim.advance(time, { every: "30s" }).then(() => serverStarts(sim) - before);

  expect(await startsAfter("90s"), "their holders still have access").toBe(0);
  expect(await startsAfter("1m")).toBe(1);
  expect(await revocations(api)).toMatchObject([{ subject: "apikey:ci", state: "inForce" }]);
  expect((await api.invitations.list.query({ org })).items).toHaveLength(1);

  await sim.clientFor(token.token).clusters.kubeconfig.mutate(ref);
  expect(await startsAfter("2m")).toBe(2);
  await api.apiKeys.revoke.mutate({ org, id: key.id });
  expect(await startsAfter("2m")).toBe(2);
  expect(await revocations(api)).toMatchObject([{ state: "inForce" }, { state: "inForce" }]);
});

it("refuses a removed member's join token by a rule, for as long as an API server may remember it", async () => {
  const { sim, api, id } = await simulateCluster();
  const person = await addPerson(sim, { org, role: "member" });
  const token = await person.api.clusters.joinTokens.create.mutate(ref);
  await api.members.remove.mutate({ org, member: person.id });
  await sim.advance("9s", { every: "3s" });
  const plane = sim.runtime.planes.get(id);
  expect(await revocations(api)).toMatchObject([{ state: "pending" }]);
  expect(plane.denies(plane.servers[0], `system:bootstrap:${token.id}`)).toBe(true);
  await sim.advance("9s", { every: "3s" });
  expect(await revocations(api)).toMatchObject([{ state: "inForce" }]);
});

describe("a platform that is restored beside running control planes", () => {
  async function restore(sim) {
    await sim.stopWorkers();
    await adaptRestoredDatabase(sim.core.store, sim.clock.now());
    const { token } = await bootstrapOperator(sim.core, { needToken: true });
    return sim.clientFor(token);
  }

  it("ends the connections of kubeconfigs that it has no record of", async () => {
    const { sim, api } = await simulateCluster();
    await api.clusters.create.mutate({ org, name: "used" });
    await sim.ready("used");
    await api.clusters.kubeconfig.mutate({ org, name: "used" });
    const before = serverStarts(sim);
    const operator = await restore(sim);
    expect(await revocations(operator)).toContainEqual(expect.objectContaining({ cluster: name, state: "pending" }));
    sim.startWorker();
    await sim.advance("1m", { every: "20s" });
    expect(serverStarts(sim) - before).toBe(2);
    expect((await revocations(operator)).filter(({ state }) => state === "pending")).toEqual([]);
  });

  it("signs kubeconfigs that pass the rule against earlier ones, until that rule is gone", async () => {
    const { sim, id } = await simulateCluster();
    const restoredAt = sim.clock.now();
    await restore(sim);
    await sim.advance("25h");
    const grant = { clusterId: id, actorId: "u", keyId: null, username: "u", role: "admin", publicKey: "" };
    const { accessId } = await sim.core.store.grants.create({ ...grant, expiresAt: sim.clock.now() });
    expect(accessId).toMatch(new RegExp(`^${accessEpoch(restoredAt, restoredAt)}`));
  });

  it("gives nobody a warm control plane that someone may have claimed since", async () => {
    const sim = await simulate({ settings: { AIRFIELD_WARM_POOL: "1" } });
    const warm = async (api) => (await api.admin.pools.list.query()).items.flatMap(({ planes }) => planes);
    const [former] = await warm(sim.api);
    expect(former.state).toBe("ready");
    const operator = await restore(sim);
    expect((await operator.clusters.create.mutate(ref)).id).not.toBe(former.id);
    sim.startWorker();
    await sim.advance("1m", { every: "20s" });
    expect(await warm(operator)).toMatchObject([{ state: "ready", id: expect.not.stringContaining(former.id) }]);
  });
});
