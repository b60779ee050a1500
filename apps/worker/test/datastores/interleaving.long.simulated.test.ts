import { simulate } from "@airfield/testkit/simulation";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { addDatastore, expectReaped } from "./simulated.ts";
import { etcdctl, inStore } from "./support.ts";

const actions = [
  ...Array<"create">(6).fill("create"),
  ...Array<"delete">(3).fill("delete"),
  ...[
    "createAndDelete",
    "update",
    "write",
    "write",
    "orphan",
    "loseStore",
    "returnStore",
    "declareLost",
    "deleteOrg",
    "crash",
    "crash",
    "restart",
  ],
];

const move = fc.record({
  action: fc.constantFrom(...actions),
  org: fc.constantFrom("red", "blue"),
  name: fc.constantFrom("a", "b", "c"),
  number: fc.integer({ min: 0, max: 9 }),
});

/** A refusal is an answer like any other here; a fault is not. */
function unlessRefused(error: { data?: { httpStatus: number } }): void {
  if (![404, 409].includes(error.data?.httpStatus ?? 0)) throw error;
}

// Creates, deletes, outages and crashes in a seeded order, each arriving a few steps into the work of the last.
it.each([1, 2, 3])(
  "ends with each resource gone or on record, whatever the order of events (seed %i)",
  { timeout: 400_000 },
  async (seed) => {
    const sim = await simulate({ etcd: {} });
    const east = await addDatastore(sim, "east");
    const { clusters, orgs, admin } = sim.api;
    const created = new Set();
    let [effectsUntilCrash, crashes, eastRuns] = [0, 0, true];
    sim.onEffect((_effect, _id, worker) => {
      if (--effectsUntilCrash !== 0) return;
      crashes++;
      return worker.crash();
    });
    // No API server gets ready without its store.
    const usesEast = (process) => process.args.some((arg) => arg.includes(east.connection.endpoints[0]));
    sim.runtime.hold(({ kind, process }) => kind === "start" && !eastRuns && usesEast(process));
    function startWorkers() {
      while (sim.workers().length < 2) sim.startWorker();
    }
    async function steps(count) {
      for (let left = count; left > 0; left--) {
        startWorkers();
        if (!(await sim.step())) return;
      }
    }
    async function create(org, name) {
      await orgs.create.mutate({ name: org }).catch(unlessRefused);
      created.add((await clusters.create.mutate({ org, name })).id);
    }
    async function orphanAll(limit) {
      for (const { id, name } of (await admin.deletions.list.query({ limit })).items) {
        await admin.deletions.orphan.mutate({ id, confirm: name, reason: "Seeded" }).catch(unlessRefused);
      }
    }
    const perform = {
      create,
      createAndDelete: (org, name, number) =>
        create(org, name)
          .then(() => steps(number))
          .then(() => clusters.delete.mutate({ org, name })),
      update: (org, name, number) =>
        clusters.update.mutate({ org, name, spec: { endpoint: { extraSans: [`san-${number}.example.test`] } } }),
      delete: (org, name) => Promise.all([1, 2].map(() => clusters.delete.mutate({ org, name }).catch(unlessRefused))),
      async write() {
        const live = `SELECT prefix, d.name FROM "Placement" p JOIN "Datastore" d ON d.id = "datastoreId" JOIN "Cluster" c ON c.id = "clusterId"
        WHERE "provisionedAt" IS NOT NULL AND c."deletionRequestedAt" IS NULL`;
        for (const { prefix, name } of await sim.sql(live)) {
          if (name === "local" || eastRuns)
            await etcdctl(name === "local" ? sim.etcd : east, "put", `${prefix}data`, "x");
        }
      },
      orphan: () => orphanAll(1),
      loseStore: () => east.stop().then(() => (eastRuns = false)),
      returnStore: () => east.start().then(() => (eastRuns = true)),
      async declareLost() {
        if ((await admin.datastores.get.query({ datastore: "east" })).orphans > 0)
          await admin.datastores.remove.mutate({ datastore: "east", lost: true });
      },
      deleteOrg: (org) => orgs.delete.mutate({ org }),
      crash: async (_org, _name, number) => (effectsUntilCrash = number + 1),
      restart: () => sim.stopWorkers(),
    };

    for (const etcd of [sim.etcd, east]) await etcdctl(etcd, "put", "/neighbour/key", "kept");
    for (const { action, org, name, number } of await fc.sample(move, { seed, numRuns: 60, unbiased: true })) {
      await perform[action](org, name, number).catch(unlessRefused);
      // Leases and backoffs run out on the way.
      sim.clock.moveBy(number * 200);
      await steps(number);
    }
    effectsUntilCrash = 0;
    startWorkers();

    // The store is away while everything ends, so that what it holds can only be on record.
    await perform.loseStore();
    for (const org of ["red", "blue"]) await orgs.delete.mutate({ org }).catch(unlessRefused);
    await sim.advance("11s");
    expect((await admin.deletions.list.query({})).items.filter(({ cause }) => cause === null)).toEqual([]);
    await orphanAll(500);
    await perform.returnStore();
    const recorded = (await admin.orphans.list.query({ limit: 500 })).items.map(({ kind, name }) => `${kind} ${name}`);
    const running = (await sim.runtime.list()).map((id) => `processes ${id}`);
    const existing = [...(await inStore(sim.etcd)), ...(await inStore(east)), ...running];
    expect(existing.filter((thing) => !recorded.includes(thing))).toEqual(["prefix /neighbour/", "prefix /neighbour/"]);

    await expectReaped(sim);
    for (const etcd of [sim.etcd, east]) expect(await inStore(etcd)).toEqual(["prefix /neighbour/"]);
    expect(await sim.runtime.list()).toEqual([]);
    expect(
      await sim.sql(`SELECT id FROM "Cluster" UNION SELECT id FROM "Credential" UNION SELECT slug FROM "Organization"`),
    ).toEqual([{ id: "default" }]);
    // Backups outlive their cluster.
    const last = `SELECT DISTINCT ON ("clusterId") type FROM "Event" WHERE "clusterId" IS NOT NULL AND type <> 'backup.deleted'
      ORDER BY "clusterId", sequence DESC`;
    expect(await sim.sql(last)).toEqual(Array(created.size).fill({ type: "cluster.deleted" }));
    expect(created.size).toBeGreaterThan(3);
    expect(crashes).toBeGreaterThan(0);
  },
);
