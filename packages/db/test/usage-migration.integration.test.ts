import { spanOfPeriod } from "@airfield/domain";
import { createLogger } from "@airfield/log";
import { createDatabase } from "@airfield/testkit";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { bundledMigrations, migrate, openStore } from "../src/index.ts";

it("keeps the usage and closed months from before there were probes, and checks unpaid invoices again", async () => {
  const database = await createDatabase({ migrated: false });
  const released = bundledMigrations().filter(({ name }) => name <= "20261225084642_fleet");
  await migrate(database.url, released);
  const client = new pg.Client(database.url);
  await client.connect();
  await client
    .query(`
      INSERT INTO "BillingAccount" ("organizationId", "organizationName", "reportedUntil") VALUES ('o', 'o', '2020-02-01Z');
      INSERT INTO "UsageInterval" ("organizationId", "clusterId", "clusterName", meter, quantity, "startedAt")
        VALUES ('o', 'c', 'shop', 'controlPlane', 2, '2020-01-31 23:00Z');
      INSERT INTO "Statement" VALUES ('o', '2020-01', 'old', '{"currency": "ERU"}', '2020-02-01Z');
      INSERT INTO "StripeInvoice" VALUES ('in_paid', 'o', true), ('in_unpaid', 'o', false)`)
    .finally(() => client.end());
  const before = Date.now();
  await migrate(database.url);
  const store = openStore(database.url, createLogger("test", "silent"));
  onTestFinished(() => store.close().then(database.drop));

  expect(await store.usage.byCluster("o", spanOfPeriod("2020-01"))).toMatchObject([
    { controlPlaneSeconds: 7200, outageSeconds: 0 },
  ]);
  expect(await store.usage.statement("o", "2020-01")).toMatchObject({ plan: "old", prices: { currency: "ERU" } });
  const [{ since }] = await store.probes.targets();
  expect(since.getTime(), "the first probes judge nothing from before").toBeGreaterThan(before - 1000);
  expect([await store.invoices.claim(60), await store.invoices.claim(60)]).toMatchObject([
    { id: "in_unpaid", suspended: true },
    undefined,
  ]);
});
