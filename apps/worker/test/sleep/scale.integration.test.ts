import { setTimeout as sleep } from "node:timers/promises";
import { advanceRollouts } from "@airfield/core";
import { eventually, seedSleepers, sleeperName, startPlatform } from "@airfield/testkit";
import { afterAll, beforeAll, expect, it } from "vitest";
import { org } from "../support.ts";
import { avoidUsageReport, untilPassesEnd } from "./quiet.ts";
import { oftenSettings, untilAsleep } from "./support.ts";

const count = 1500;
let platform;
let api;

const countOf = async (rows) => (await platform.sql(`SELECT count(*)::int FROM ${rows}`))[0].count;

beforeAll(async () => {
  await avoidUsageReport();
  platform = await startPlatform({ settings: oftenSettings });
  ({ api } = platform);
  const spec = { version: "1.33", sleep: { wakeAt: "0 0 29 2 *" }, backups: { schedule: "0 0 29 2 *" } };
  const { id: modelId } = await api.clusters.create.mutate({ org, name: "model", asleep: true, spec });
  await untilAsleep(platform, "model");
  // Every copy of a model that is still due would be due too.
  await untilPassesEnd(platform);
  await platform.stopWorkers();
  const { environment, keyring } = platform;
  await seedSleepers({ databaseUrl: environment.AIRFIELD_DATABASE_URL, keyring, modelId, count });
  await platform.sql(`UPDATE "BackupSchedule" SET "nextAt" = now() + interval '1 day'`);
  await platform.sql(`VACUUM ANALYZE "BackupSchedule"`);
});
afterAll(() => platform?.close());

it("reads none of a sleeping fleet's rows for its periodic tasks, or to delete another cluster", async () => {
  // Not the keys: once an hour they are searched for one that is sealed under a former master key.
  const rowsRead = () =>
    platform.sql(`
      SELECT relname, (seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid))::int AS rows
      FROM pg_stat_user_tables t WHERE relname IN ('Cluster', 'Placement', 'UsageInterval', 'BackupSchedule') ORDER BY 1`);
  await platform.sql("SELECT pg_stat_force_next_flush()");
  const before = await rowsRead();
  platform.startWorker();
  await api.clusters.delete.mutate({ org, name: sleeperName(0) });
  await eventually(async () => (await countOf(`"Cluster" WHERE name = '${sleeperName(0)}'`)) === 0);
  await sleep(3000);
  // A connection reports what it has read when it closes.
  await platform.stopWorkers();
  await sleep(200);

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
  const [{ clusterId }] = await platform.sql(
    `UPDATE "Placement" SET incarnation = 'former' FROM "Cluster" c WHERE c.id = "clusterId" AND name = $1 RETURNING "clusterId"`,
    [name],
  );
  await api.admin.datastores.cordon.mutate({ datastore: "local" });
  expect(await due()).toBe(1);
  platform.startWorker();
  await eventually(async () => {
    const { status } = await platform.core.store.clusters.get(clusterId);
    expect(status.conditions).toContainEqual(expect.objectContaining({ reason: "DatastoreReplaced" }));
  });
  await platform.stopWorkers();
});

it("lets a rollout skip a whole sleeping fleet in one look", async () => {
  const { id } = await api.admin.rollouts.start.mutate({ version: "1.34" });
  await advanceRollouts(platform.core);
  expect(await countOf(`"RolloutTarget" WHERE state = 'skipped' AND "finishedAt" IS NOT NULL`)).toBe(count);
  await advanceRollouts(platform.core);
  expect((await platform.core.store.rollouts.find(id)).state).toBe("completed");
});

it("finds a change although a whole fleet's renewals fell due before it", async () => {
  await platform.sql(`UPDATE "Cluster" SET "nextRenewalAt" = now() - interval '1 hour' WHERE name <> 'model'`);
  const { id } = await api.clusters.wake.mutate({ org, name: "model" });
  const due = await platform.core.store.schedule.due(new Date(Date.now() + 1000), 10, 5);
  expect(due.filter(({ renewal }) => renewal)).toHaveLength(5);
  expect(due).toContainEqual({ id, deleting: false, renewal: false });
});

it("suspends and deletes an organisation of many clusters, with an event for each and no gap between them", async () => {
  await api.admin.orgs.suspend.mutate({ org, reason: "Unpaid." });
  await api.orgs.delete.mutate({ org });
  expect(await countOf(`"Cluster" WHERE phase = 'Deleting' AND status ->> 'phase' = phase`)).toBe(count);
  expect(await countOf(`"Event" WHERE type = 'cluster.suspended' AND "clusterId" = data ->> 'clusterId'`)).toBe(count);
  expect(await countOf(`"Event" WHERE type = 'cluster.deletion_requested'`)).toBe(count + 1);
  expect(await countOf(`"AuditEntry" WHERE action = 'cluster.delete'`)).toBe(count + 1);
  expect(await platform.sql(`SELECT last FROM "EventCounter"`)).toEqual([{ last: await countOf(`"Event"`) }]);
});
