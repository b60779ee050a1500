import { parseClusterSpec, StaleEpochError } from "@airfield/domain";
import { createLogger } from "@airfield/log";
import { createDatabase, eventually, untilLockIsAwaited } from "@airfield/testkit";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { schemaDrift } from "../../../prisma/schema-drift.ts";
import { migrate, openChangeFeed, openStore } from "../src/index.ts";

const log = createLogger("test", "silent");
const warnings = [];
process.on("warning", ({ message }) => warnings.push(message));
let database;
let store;

async function sql(text, url = database.url) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(text).finally(() => client.end());
}

function newCluster(name) {
  const { spec } = parseClusterSpec({});
  return store.clusters.insert({
    organizationId: "o",
    name,
    labels: {},
    spec,
    templateRevision: 1,
    preferredDatastore: null,
    regionId: "local",
  });
}

beforeAll(async () => {
  database = await createDatabase();
  store = openStore(database.url, log);
  await store.regions.registerLocal();
  await sql(`INSERT INTO "Organization" (id, slug) VALUES ('o', 'o')`);
});
afterAll(async () => {
  await store.close();
  await database.drop();
});

it("keeps times right whatever options the URL has, and takes those too", async () => {
  const url = new URL(database.url);
  url.searchParams.set("options", "-c TimeZone=Asia/Tokyo -c DateStyle=German -c statement_timeout=7s");
  const other = openStore(url.href, log);
  onTestFinished(other.close);
  const time = new Date("2027-03-04T05:06:07Z");
  const [seen] = await other.adapterClient.$queryRaw`SELECT ${time}::timestamptz AS time,
    extract(epoch FROM ${time}::timestamptz)::float8 AS seconds, current_setting('statement_timeout') AS own,
    current_setting('idle_in_transaction_session_timeout') AS idle`;
  expect(seen).toEqual({ time, seconds: time.getTime() / 1000, own: "7s", idle: "20s" });
});

describe("migrations", () => {
  it("give exactly the Prisma schema, and a difference would be noticed", async () => {
    const copy = await createDatabase();
    expect(await schemaDrift(copy.url)).toBeUndefined();
    await sql(`ALTER TABLE "Cluster" DROP COLUMN attempts`, copy.url);
    expect(await schemaDrift(copy.url)).toContain("attempts");
    await copy.drop();
  });

  it("apply once under concurrency, all or not at all, and refuse a newer or altered history", async () => {
    const { url, drop } = await createDatabase({ migrated: false });
    const first = { name: "1", sql: "CREATE TABLE a (x int)" };
    await expect(migrate(url, [first, { name: "2", sql: "nonsense" }])).rejects.toThrow("Migration 2 failed");
    expect((await Promise.all([migrate(url, [first]), migrate(url, [first])])).flat()).toEqual(["1"]);
    await expect(migrate(url, [])).rejects.toThrow("a newer Airfield");
    await expect(migrate(url, [{ ...first, sql: "SELECT 1" }])).rejects.toThrow("changed after it was applied");
    await drop();
  });
});

describe("a stored spec", () => {
  it("gains the defaults of fields that it lacks, with no write", async () => {
    const id = await newCluster("older");
    const older = `spec - 'backups' - 'maintenanceWindow' #- '{addons,coreDns,replicas}'`;
    await sql(`UPDATE "Cluster" SET spec = ${older}, "lastGoodSpec" = ${older} WHERE id = '${id}'`);
    const { spec } = parseClusterSpec({});
    expect(await store.clusters.get(id)).toMatchObject({
      spec,
      lastGoodSpec: spec,
      earlierGoodSpec: null,
      generation: 1,
    });
    expect((await sql(`SELECT spec FROM "Cluster" WHERE id = '${id}'`)).rows[0].spec).not.toHaveProperty("backups");
  });

  it("opens although today's rules would refuse it", async () => {
    const id = await newCluster("outdated");
    const outdated = { version: "1.29.0", replicas: 9, timeZone: "Nowhere/Else" };
    await sql(
      `UPDATE "Cluster" SET spec = spec || '${JSON.stringify({ ...outdated, dropped: 1 })}' WHERE id = '${id}'`,
    );
    expect((await store.clusters.get(id)).spec).toEqual({ ...parseClusterSpec({}).spec, ...outdated });
  });
});

describe("leases", () => {
  it("go to one of many takers, and fence the holder out once another has taken over", async () => {
    const id = await newCluster("leased");
    const epochs = await Promise.all(Array.from({ length: 8 }, (_, n) => store.leases.acquire(id, `w${n}`, 60)));
    expect(epochs.filter(Boolean)).toEqual([1]);
    expect((await store.schedule.due(new Date(), 10)).map((due) => due.id)).not.toContain(id);

    await store.leases.extend(id, 1, 0);
    expect(await store.leases.acquire(id, "next", 60)).toBe(2);
    expect(await store.leases.extend(id, 1, 60)).toBe(false);
    await expect(store.transaction((tx) => tx.leases.fence(id, 1))).rejects.toThrow(StaleEpochError);
  });

  it.each([
    ["remove", (tx, id) => tx.clusters.remove(id)],
    ["give a port to", (tx, id) => tx.clusters.reservePort(id, { first: 6000, count: 1 })],
  ])("let the holder %s its cluster while another asks for the lease", async (name, change) => {
    const id = await newCluster(name.replaceAll(" ", "-"));
    await store.leases.acquire(id, "holder", 60);
    const [asked] = await store.transaction(async (tx) => {
      await tx.leases.fence(id, 1);
      const asking = Promise.allSettled([store.leases.acquire(id, "another", 60)]);
      await untilLockIsAwaited(database.url);
      await change(tx, id);
      return [asking];
    });
    expect(await asked).toEqual([{ status: "fulfilled", value: undefined }]);
  });

  it("cannot schedule away a wake that came during the pass", async () => {
    const id = await newCluster("woken");
    await store.schedule.requeue(id);
    const idle = { nextReconcileAt: null, nextRenewalAt: null, attempts: 0 };
    expect(await store.schedule.plan(id, 0, idle)).toEqual({ requeued: true });
    expect(await store.schedule.due(new Date(), 10)).toContainEqual({ id, deleting: false, renewal: false });
  });
});

it("gives concurrent clusters different ports, and none past the block", async () => {
  const ids = await Promise.all(["a", "b", "c", "d"].map(newCluster));
  const ports = await Promise.all(
    ids.map((id) => store.transaction((tx) => tx.clusters.reservePort(id, { first: 7000, count: 3 }))),
  );
  expect(ports.sort()).toEqual([7000, 7001, 7002, undefined]);
});

it("numbers events without gaps, whichever transactions roll back", async () => {
  const append = (n) =>
    store.transaction(async (tx) => {
      await tx.events.append("o", "test", `Event ${n}.`);
      if (n % 3 === 0) throw new Error("rolled back");
    });
  await Promise.allSettled(Array.from({ length: 30 }, (_, n) => append(n)));
  const events = await store.events.list({ organizationId: "o", order: "asc", limit: 100 });
  expect(events.map(({ sequence }) => sequence)).toEqual(Array.from({ length: 20 }, (_, n) => n + 1));
});

it("announces changes, and asks for a resync after its connection broke", async () => {
  const feed = openChangeFeed(database.url, log);
  const stop = new AbortController();
  const seen = [];
  const listeners = `FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%' AND state = 'idle'`;
  await eventually(async () => (await sql(`SELECT ${listeners}`)).rowCount === 1);
  const reading = (async () => {
    for await (const batch of feed.subscribe(({ kind }) => kind === "Cluster", stop.signal)) seen.push(...batch);
  })();
  const id = await newCluster("announced");
  await eventually(() => seen.at(-1).id === id);
  await sql(`SELECT pg_terminate_backend(pid) ${listeners}`);
  await eventually(() => seen.at(-1).kind === "resync");
  await store.schedule.requeue(id);
  await eventually(() => seen.at(-1).id === id);
  stop.abort();
  await reading;
  await feed.close();
  expect(seen.at(-1)).toEqual({ kind: "Cluster", id, organizationId: "o" });
});

it("reads relations in a transaction without pg's deprecated queue, and rolls back whole when one query fails", async () => {
  const id = await newCluster("related");
  const failing = store.transaction(async (tx) => {
    await tx.clusters.update(id, { labels: { lost: "yes" } });
    await Promise.all([tx.clusters.get(id), tx.clusters.findByName("o", "\0"), tx.clusters.get(id)]);
  });
  await expect(failing).rejects.toThrow();
  expect((await store.transaction((tx) => tx.clusters.get(id))).labels).toEqual({});
  expect(warnings.join()).not.toContain("already executing");
});
