import { setTimeout as sleep } from "node:timers/promises";
import { StaleEpochError } from "@airfield/domain";
import { eventually, startEtcd } from "@airfield/testkit";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { etcdctl, filesMentioning, inStore, processesMentioning, startLightPlatform, untilReaped } from "./support.ts";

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

it.each([1, 2, 3])(
  "ends with each resource gone or on record, whatever the order of events (seed %i)",
  async (seed) => {
    const [p, east] = await Promise.all([startLightPlatform(), startEtcd()]);
    let effectsUntilCrash = 0;
    let crashes = 0;
    const afterEffect = (): void => {
      if (--effectsUntilCrash !== 0) return;
      crashes++;
      throw new StaleEpochError("The pass ends here, as it would in a crash.");
    };
    const startWorkers = () => [1, 2].map(() => p.startWorker({ runtime: p.runtime, afterEffect }));
    const { clusters, orgs, admin } = p.api;
    const created = new Set<string>();
    const create = async (org: string, name: string) => {
      await orgs.create.mutate({ name: org }).catch(unlessRefused);
      created.add((await clusters.create.mutate({ org, name })).id);
    };
    const orphanAll = async (limit: number) => {
      for (const { id, name } of (await admin.deletions.list.query({ limit })).items) {
        await admin.deletions.orphan.mutate({ id, confirm: name, reason: "Seeded" }).catch(unlessRefused);
      }
    };
    const perform: Record<string, (org: string, name: string, number: number) => Promise<unknown>> = {
      create,
      createAndDelete: (org, name, number) =>
        create(org, name)
          .then(() => sleep(number * 30))
          .then(() => clusters.delete.mutate({ org, name })),
      update: (org, name, number) =>
        clusters.update.mutate({ org, name, spec: { endpoint: { extraSans: [`san-${number}.example.test`] } } }),
      delete: (org, name) => Promise.all([1, 2].map(() => clusters.delete.mutate({ org, name }).catch(unlessRefused))),
      async write() {
        const live = `SELECT prefix, d.name FROM "Placement" p JOIN "Datastore" d ON d.id = "datastoreId" JOIN "Cluster" c ON c.id = "clusterId"
        WHERE "provisionedAt" IS NOT NULL AND c."deletionRequestedAt" IS NULL`;
        for (const { prefix, name } of await p.sql<{ prefix: string; name: string }>(live)) {
          if (name === "local" || eastRuns)
            await etcdctl(name === "local" ? p.etcd : east, "put", `${prefix}data`, "x");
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
      restart: () => p.stopWorkers().then(startWorkers),
    };
    let eastRuns = true;

    try {
      startWorkers();
      await admin.datastores.add.mutate({ name: "east", ...east.connection });
      for (const etcd of [p.etcd, east]) await etcdctl(etcd, "put", "/neighbour/key", "kept");
      for (const { action, org, name, number } of await fc.sample(move, { seed, numRuns: 60, unbiased: true })) {
        await perform[action]?.(org, name, number).catch(unlessRefused);
        await sleep(number * 20);
      }

      // The store is away while everything ends, so that what it holds can only be on record.
      await east.stop();
      for (const org of ["red", "blue"]) await orgs.delete.mutate({ org }).catch(unlessRefused);
      await eventually(async () =>
        expect((await admin.deletions.list.query({})).items.filter(({ cause }) => cause === null)).toEqual([]),
      );
      await p.stopWorkers();
      await orphanAll(500);
      await east.start();
      const recorded = (await admin.orphans.list.query({ limit: 500 })).items.map(
        ({ kind, name }) => `${kind} ${name}`,
      );
      const running = (await p.runtime.list()).map((id) => `processes ${id}`);
      const existing = [...(await inStore(p.etcd)), ...(await inStore(east)), ...running];
      expect(existing.filter((thing) => !recorded.includes(thing))).toEqual([
        "prefix /neighbour/",
        "prefix /neighbour/",
      ]);

      startWorkers();
      await untilReaped(p);
      for (const etcd of [p.etcd, east]) expect(await inStore(etcd)).toEqual(["prefix /neighbour/"]);
      expect([
        ...processesMentioning(`${p.home}/stand-in`),
        ...[...created].flatMap((id) => filesMentioning(p, id)),
      ]).toEqual([]);
      expect(
        await p.sql(`SELECT id FROM "Cluster" UNION SELECT id FROM "Credential" UNION SELECT slug FROM "Organization"`),
      ).toEqual([{ id: "default" }]);
      const last = `SELECT DISTINCT ON ("clusterId") type FROM "Event" WHERE "clusterId" IS NOT NULL ORDER BY "clusterId", sequence DESC`;
      expect(await p.sql(last)).toEqual(Array(created.size).fill({ type: "cluster.deleted" }));
      expect(created.size).toBeGreaterThan(3);
      expect(crashes).toBeGreaterThan(0);
    } finally {
      await Promise.all([p.close(), east.close()]);
    }
  },
);
