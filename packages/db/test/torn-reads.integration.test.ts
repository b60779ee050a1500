import { parseClusterSpec } from "@airfield/domain";
import { createLogger } from "@airfield/log";
import { createDatabase } from "@airfield/testkit";
import pg from "pg";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { openStore } from "../src/index.ts";

let database;
let store;
let other: pg.Client;

beforeAll(async () => {
  database = await createDatabase();
  store = openStore(database.url, createLogger("test", "silent"));
  other = new pg.Client(database.url);
  await other.connect();
  await store.regions.registerLocal();
  await other.query(`INSERT INTO "User" (id, name, email, "updatedAt") VALUES ('u', 'u', 'u@example.test', now())`);
});

afterAll(async () => {
  await Promise.all([store.close(), other.end()]);
  await database.drop();
});

async function organizationWithCluster(): Promise<string> {
  await other.query(`INSERT INTO "Organization" (id, slug) VALUES ('o', 'o')`);
  await store.members.add("o", "u", "owner");
  const { spec } = parseClusterSpec({});
  const wanted = { organizationId: "o", name: "last", labels: {}, spec, templateRevision: 1, regionId: "local" };
  const id = await store.clusters.insert({ ...wanted, preferredDatastore: null });
  await store.applyJobs.begin(id);
  await other.query(`
    INSERT INTO "Transfer" ("clusterId", id, "organizationId", kind, phase) VALUES ('${id}', 't', 'o', 'move', 'done');
    INSERT INTO "Credential" (id, "clusterId", name, slot, "publicPart", "sealedKey", "notAfter", reason, "issuedAt")
    VALUES ('k', '${id}', 'cluster-ca', 'current', '', '', now(), '', now())`);
  return id;
}

const erase = () =>
  other.query(`DELETE FROM "Cluster"; DELETE FROM "Organization" WHERE id = 'o'; DELETE FROM "BillingAccount"`);

/** Erases both right after the read's first `count` statements. Undefined if it has fewer. */
async function erasingAfter(count: number, read: () => Promise<unknown>) {
  const { query } = pg.Pool.prototype;
  let statements = 0;
  let erased: Promise<unknown> | undefined;
  const spy = vi.spyOn(pg.Pool.prototype, "query").mockImplementation(async function (...args) {
    if (statements++ === count) erased = erase();
    await erased;
    return query.apply(this, args);
  });
  const result = await read().finally(() => spy.mockRestore());
  return erased && { result };
}

const listed = async (row: Promise<unknown>) => [await row].filter(Boolean);

it.each([
  ["a cluster by id", (id) => listed(store.clusters.find(id))],
  ["a cluster by name", () => listed(store.clusters.findByName("o", "last"))],
  ["clusters", () => store.clusters.list({}, 10)],
  ["certificates", () => store.credentials.byExpiry(10)],
  ["moves", () => store.transfers.moves(undefined, 10)],
  ["applied sets", () => store.applyJobs.setsByCluster("o")],
  ["memberships", () => store.members.ofUser("u")],
])("reads %s whole or not at all while an organisation goes with its last cluster", async (_, read) => {
  await erase();
  const id = await organizationWithCluster();
  expect(await read(id)).toHaveLength(1);
  expect(await erasingAfter(1, () => read(id))).toEqual({ result: [] });
});

it.each([
  ["certificates", () => store.credentials.byExpiry(10)],
  ["moves", () => store.transfers.moves(undefined, 10)],
])("reads no %s of a cluster that it saw, whose organisation then went", async (_, read) => {
  await erase();
  await organizationWithCluster();
  expect(await erasingAfter(2, read)).toEqual({ result: [] });
});
