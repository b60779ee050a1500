import { StaleEpochError } from "@airfield/domain";
import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { crashAfterEachEffect, name, ref } from "./simulated-cluster.ts";
import { eventsOf, statusOf } from "./support.ts";

const authoritiesOf = async (sim) =>
  (await sim.sql(`SELECT "publicPart" FROM "Credential" WHERE name = 'cluster-ca'`)).map(
    ({ publicPart }) => publicPart,
  );

async function expectOneWorkingCluster(sim) {
  const { id } = await sim.ready(name);
  expect(await authoritiesOf(sim)).toHaveLength(1);
  expect(await sim.sql(`SELECT id FROM "Placement"`)).toHaveLength(1);
  expect(sim.runtime.starts.map(({ clusterId, state }) => [clusterId, state])).toEqual(Array(3).fill([id, "ready"]));
  expect(await eventsOf(sim, id, "cluster.ready")).toHaveLength(1);
  expect(await eventsOf(sim, id, "cluster.certificates_issued")).toHaveLength(1);
}

it("ends with one cluster and one CA when the worker crashes after each effect", async () => {
  const sim = await simulate();
  await sim.api.clusters.create.mutate(ref);
  const authorities = new Set();
  const effects = await crashAfterEachEffect(sim, async () => {
    for (const authority of await authoritiesOf(sim)) authorities.add(authority);
  });
  expect(effects).toEqual(
    expect.arrayContaining(["store the certificates", "apply the rendering", "apply the access roles"]),
  );
  expect(authorities.size).toBe(1);
  await expectOneWorkingCluster(sim);
});

it("provisions a cluster that was created while the queues were down, with two workers and every job lost", async () => {
  const sim = await simulate();
  sim.startWorker();
  sim.onEffect(() => sim.queues.flush());
  sim.queues.down = true;
  await sim.api.clusters.create.mutate(ref);
  await sim.settle();
  expect((await statusOf(sim, name)).steps).toEqual([]);
  sim.queues.down = false;
  await expectOneWorkingCluster(sim);
});

it("refuses a paused worker that comes back after another took over", async () => {
  const sim = await simulate();
  const { store } = sim.core;
  const effectsAfterPause = [];
  let epoch;
  sim.onEffect(async (effect, clusterId) => {
    if (epoch !== undefined) effectsAfterPause.push(effect);
    else if (effect === "store the certificates") epoch = await store.leases.seize(clusterId, "another worker", 3600);
  });
  const { id } = await sim.api.clusters.create.mutate(ref);
  await sim.stepUntil(() => epoch !== undefined);

  await expect(store.transaction((tx) => tx.leases.fence(id, epoch - 1))).rejects.toThrow(StaleEpochError);
  expect((await store.clusters.find(id)).wakeCount).toBeGreaterThan(0);
  expect(effectsAfterPause).not.toContain("write the status");
  expect((await statusOf(sim, name)).steps).toEqual([]);
  await store.leases.extend(id, epoch, 0);
  await expectOneWorkingCluster(sim);
});
