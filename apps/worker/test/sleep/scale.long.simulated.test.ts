import { seedSleepers, sleeperName } from "@airfield/testkit";
import { simulate } from "@airfield/testkit/simulation";
import { beforeEach, expect, it } from "vitest";
import { org } from "../support.ts";
import { oftenSettings } from "./support.ts";

/** Beside their model. */
const count = 1500;
let sim;
let api;

const countOf = async (rows) => (await sim.sql(`SELECT count(*)::int FROM ${rows}`))[0].count;

beforeEach(async () => {
  sim = await simulate({ settings: oftenSettings, startAt: new Date(new Date().setUTCHours(25, 0)) });
  ({ api } = sim);
  const spec = { version: "1.33", sleep: { wakeAt: "0 0 29 2 *" }, backups: { schedule: "0 0 29 2 *" } };
  const { id: modelId } = await api.clusters.create.mutate({ org, name: "model", asleep: true, spec });
  await sim.settle();
  await sim.stopWorkers();
  const { environment, keyring } = sim;
  await seedSleepers({ databaseUrl: environment.AIRFIELD_DATABASE_URL, keyring, modelId, count });
  await sim.sql(`UPDATE "BackupSchedule" SET "nextAt" = now() + interval '1 day'`);
  await sim.sql(`VACUUM ANALYZE "BackupSchedule"`);
});

it("reads none of a sleeping fleet's rows for its periodic tasks, or to delete another cluster", async () => {
  // Not the keys: once an hour they are searched for one that is sealed under a former master key.
  const rowsRead = () =>
    sim.sql(`
      SELECT relname, (seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid))::int AS rows
      FROM pg_stat_user_tables t WHERE relname IN ('Cluster', 'Placement', 'UsageInterval', 'BackupSchedule') ORDER BY 1`);
  await sim.sql("SELECT pg_stat_force_next_flush()");
  const before = await rowsRead();
  sim.startWorker();
  await api.clusters.delete.mutate({ org, name: sleeperName(0) });
  await sim.advance("3s", { every: "1s" });
  expect(await countOf(`"Cluster" WHERE name = '${sleeperName(0)}'`)).toBe(0);
  await sim.stopWorkers();
  // A connection reports what it has read when it ends.
  await sim.sql(`SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()`);

  const read = (await rowsRead()).map(({ relname, rows }, index) => ({ relname, rows: rows - before[index].rows }));
  expect(read.find(({ relname }) => relname === "Cluster").rows).toBeGreaterThan(0);
  expect(read.filter(({ rows }) => rows >= count)).toEqual([]);
});

it("leaves sleeping clusters alone when their datastore is cordoned, but not when it has lost their data", async () => {
  const due = () => countOf(`"Cluster" WHERE "nextReconcileAt" <= now()`);
  await api.admin.datastores.cordon.mutate({ datastore: "local" });
  await api.admin.datastores.uncordon.mutate({ datastore: "local" });
  expect(await due()).toBe(0);

  const name = sleeperName(1);
  const [{ clusterId }] = await sim.sql(
    `UPDATE "Placement" SET incarnation = 'former' FROM "Cluster" c WHERE c.id = "clusterId" AND name = $1 RETURNING "clusterId"`,
    [name],
  );
  await api.admin.datastores.cordon.mutate({ datastore: "local" });
  expect(await due()).toBe(1);
  sim.startWorker();
  await sim.settle();
  const { status } = await sim.core.store.clusters.get(clusterId);
  expect(status.conditions).toContainEqual(expect.objectContaining({ reason: "DatastoreReplaced" }));
});

it("lets a rollout skip a whole sleeping fleet in one check", async () => {
  const { id } = await api.admin.rollouts.start.mutate({ version: "1.34" });
  const skipped = () => countOf(`"RolloutTarget" WHERE state = 'skipped' AND "finishedAt" IS NOT NULL`);
  sim.startWorker();
  await sim.stepUntil(async () => (await skipped()) > 0);
  expect(await skipped()).toBe(count + 1);
  await sim.settle();
  expect((await sim.core.store.rollouts.find(id)).state).toBe("halted");
});

it("finds a change although a whole fleet's renewals fell due before it", async () => {
  await sim.sql(`UPDATE "Cluster" SET "nextRenewalAt" = now() - interval '1 hour' WHERE name <> 'model'`);
  const { id } = await api.clusters.wake.mutate({ org, name: "model" });
  const due = await sim.core.store.schedule.due(new Date(sim.clock.now().getTime() + 1000), 10, 5);
  expect(due.filter(({ renewal }) => renewal)).toHaveLength(5);
  expect(due).toContainEqual({ id, deleting: false, renewal: false });
});

it("suspends and deletes an organisation of many clusters, with an event for each and no gap between them", async () => {
  await api.admin.orgs.suspend.mutate({ org, reason: "Unpaid." });
  await api.orgs.delete.mutate({ org });
  expect(await countOf(`"Cluster" WHERE phase = 'Deleting' AND status ->> 'phase' = phase`)).toBe(count + 1);
  expect(await countOf(`"Event" WHERE type = 'cluster.suspended' AND "clusterId" = data ->> 'clusterId'`)).toBe(
    count + 1,
  );
  expect(await countOf(`"Event" WHERE type = 'cluster.deletion_requested'`)).toBe(count + 1);
  expect(await countOf(`"AuditEntry" WHERE action = 'cluster.delete'`)).toBe(count + 1);
  expect(await sim.sql(`SELECT last FROM "EventCounter"`)).toEqual([{ last: await countOf(`"Event"`) }]);
});
