import { StaleEpochError } from "@airfield/domain";
import { createLogger } from "@airfield/log";
import { createDatabase } from "@airfield/testkit";
import pg from "pg";
import { afterAll, beforeAll, expect, it } from "vitest";
import { bundledMigrations, migrate, openStore } from "../src/index.ts";

let database;
let client;
let store;

beforeAll(async () => {
  database = await createDatabase({ migrated: false });
  const earlier = bundledMigrations().filter(({ name }) => name <= "20261225084642_fleet");
  await migrate(database.url, earlier);
  client = new pg.Client(database.url);
  await client.connect();
  await client.query(`
    SET session_replication_role = replica;
    INSERT INTO "Cluster" (id, "organizationId", "regionId", name, labels, spec, status, phase, "templateRevision")
      VALUES ('c', 'o', 'local', 'c', '{}', '{}', '{}', 'Ready', 1);
    INSERT INTO "Lease" VALUES ('c', 'reconciler', 41, now() - interval '1 minute');
    INSERT INTO "ApplyJob" ("clusterId", "organizationId", owner, epoch, "expiresAt")
      VALUES ('c', 'o', 'applier', 7, now() + interval '1 hour');
    INSERT INTO "Datastore" (id, name, endpoints, "caCertificate", "adminCertificate", "sealedAdminKey",
        "signerCertificate", "sealedSignerKey", health)
      VALUES ('d', 'd', '{}', '', '', '', '', '', '{}');
    INSERT INTO "Defragmentation" (id, "datastoreId", "openFor", state, "requestedBy", holder, "heldUntil") VALUES
      ('ended', 'd', NULL, 'done', '', 'earlier', now() - interval '1 day'),
      ('open', 'd', 'd', 'running', '', 'defragmenter', now() + interval '1 hour');
    RESET session_replication_role`);
  await migrate(database.url);
  store = openStore(database.url, createLogger("test", "silent"));
});
afterAll(async () => {
  await Promise.all([store?.close(), client?.end()]);
  await database.drop();
});

it("carries the leases of three tables over with their epochs, and keeps their kinds apart", async () => {
  const { leases, applyLeases, defragmentationLeases, defragmentations } = store;
  expect(await leases.acquire("c", "next", 60)).toBe(42);
  expect(await applyLeases.acquire("c", "next", 60)).toBeUndefined();
  expect(await leases.extend("c", 7, 0)).toBe(false);
  expect(await applyLeases.extend("c", 7, 0)).toBe(true);
  expect(await applyLeases.acquire("c", "next", 60)).toBe(8);
  await expect(store.transaction((tx) => tx.applyLeases.fence("c", 42))).rejects.toThrow(StaleEpochError);

  expect(await defragmentations.due()).toEqual([]);
  await defragmentationLeases.extend("d", 1, 0);
  expect(await defragmentations.due()).toEqual(["d"]);
  expect(await defragmentationLeases.acquire("d", "next", 60)).toBe(2);

  await client.query(`DELETE FROM "Cluster"; DELETE FROM "Datastore"`);
  expect((await client.query(`SELECT FROM "Lease"`)).rowCount).toBe(0);
});
