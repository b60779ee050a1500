import { simulate } from "@airfield/testkit/simulation";
import { expect, it } from "vitest";
import { createTenant, expectGone, expectHealth, remove } from "./simulated.ts";
import { orphansOf, tracesOf } from "./support.ts";

it("retries a crowd of deletions slowly from the start, and ends all when their store returns", async () => {
  const sim = await simulate({ etcd: {} });
  const { store } = sim.core;
  const { organizationId, labels, spec, templateRevision } = await store.clusters.get(
    (await createTenant(sim, "model")).id,
  );
  const model = { organizationId, labels, spec, templateRevision, preferredDatastore: null, regionId: "local" };
  const local = await store.datastores.findByName("local");
  await sim.etcd.stop();
  await expectHealth(sim, "local", "Refused");
  await store.transaction(async (tx) => {
    for (let index = 0; index < 32; index++) {
      const id = await tx.clusters.insert({ ...model, name: `crowd-${index}` });
      await tx.placements.place(id, local.id);
      await tx.clusters.update(id, { deletionRequestedAt: new Date(0) });
    }
  });
  await sim.advance("1s");
  const slowed = await sim.sql(`SELECT c.id FROM "Cluster" c JOIN "DeletionAttempt" a ON a."clusterId" = c.id
      WHERE c.attempts = 1 AND c."nextReconcileAt" >= a.at + interval '7 seconds'`);
  expect(slowed).toHaveLength(32);
  await sim.etcd.start();
  await expectHealth(sim, "local", undefined);
  expect(await store.deletions.ids()).toEqual([]);
});

it("finishes a deletion after a crash at each of its effects", async () => {
  const sim = await simulate();
  const cluster = await createTenant(sim, "shop");
  const crashed = [];
  sim.onEffect((effect, _, worker) => {
    if (crashed.includes(effect)) return;
    crashed.push(effect);
    return worker.crash();
  });
  await remove(sim, "shop");
  while (sim.workers().length === 0) {
    sim.startWorker();
    await sim.advance("11s");
  }
  await expectGone(sim, cluster);
  expect(crashed).toEqual(
    expect.arrayContaining([
      "unroute",
      "stopControlPlane",
      "delete datastore user",
      "delete datastore role",
      "placement revoked",
      "purge page",
    ]),
  );
  expect([await tracesOf(sim.etcd, cluster), await sim.runtime.list(), await orphansOf(sim, cluster)].flat()).toEqual(
    [],
  );
});
