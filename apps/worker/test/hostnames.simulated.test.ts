import { addPerson } from "@airfield/testkit/identity";
import { expect, it } from "vitest";
import { ref, simulateCluster } from "./simulated-cluster.ts";

it("lets an operator give the hostname of a sleeping cluster to another organisation, for good", async () => {
  const hostname = "api.acme.example.test";
  const spec = { endpoint: { hostname } };
  const { sim, api, id, status, events, update } = await simulateCluster(spec);
  await api.clusters.sleep.mutate(ref);
  await sim.settle();
  expect(sim.runtime.planes.get(id).route.hostnames).toEqual([hostname]);
  await api.orgs.create.mutate({ name: "acme" });
  const owner = await addPerson(sim, { org: "acme", role: "owner" });
  const create = () => owner.api.clusters.create.mutate({ org: "acme", name: "own", spec });
  await expect(create()).rejects.toThrow("belongs to another organisation");

  const assign = () =>
    api.admin.hostnames.assign.mutate({ hostname: "API.acme.example.test", org: "acme", reason: "Theirs." });
  expect(await assign()).toEqual({ hostname, org: "acme", takenFrom: ref });
  await expect(update(spec)).rejects.toThrow("belongs to another organisation");
  await sim.settle();
  expect(sim.runtime.planes.get(id).route.hostnames).toEqual([]);
  expect(await status()).toMatchObject({ phase: "Sleeping", endpoint: expect.not.stringContaining(hostname) });
  expect(await events("cluster.hostname_retired")).toHaveLength(1);
  expect((await api.audit.list.query({ org: ref.org })).items[0].action).toBe("cluster.take_hostname");

  await create();
  await sim.settle();
  expect((await assign()).takenFrom).toBeNull();
  expect((await api.clusters.get.query({ org: "acme", name: "own" })).status.endpoint).toContain(hostname);
});
