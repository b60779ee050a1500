import { createLogger } from "@airfield/log";
import { createDatabase } from "@airfield/testkit";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { bundledMigrations, migrate, openStore } from "../src/index.ts";

it("traces older keys and hooks to their makers through the audit log, past keys that were revoked", async () => {
  const database = await createDatabase({ migrated: false });
  const earlier = bundledMigrations().filter(({ name }) => name <= "20261225084642_fleet");
  await migrate(database.url, earlier);
  const client = new pg.Client(database.url);
  await client.connect();
  await client.query(`
    INSERT INTO "Organization" (id, slug) VALUES ('o', 'acme');
    INSERT INTO "AuditEntry" ("actorKind", "actorId", "actorName", action, "targetKind", "targetId", "targetName", details)
      SELECT '', maker, maker, action, '', made, made, '{}' FROM (VALUES
        ('her', 'apikey.create', 'first'), ('first', 'apikey.create', 'gone'), ('gone', 'apikey.create', 'gone too'),
        ('gone too', 'apikey.create', 'last'), ('him', 'apikey.create', 'his'),
        ('her', 'hook.create', 'own hook'), ('gone', 'hook.create', 'left hook')) made(maker, action, made);
    INSERT INTO "ApiKey" (id, name, "tokenHash", start, "organizationId", role, "createdById", "createdByName")
      SELECT id, id, id, '', 'o', 'admin', maker, maker
      FROM (VALUES ('first', 'her'), ('last', 'gone too'), ('his', 'him')) made(id, maker);
    INSERT INTO "Hook" (id, "organizationId", url, description, "sealedSecret")
      SELECT id, 'o', id, '', '' FROM unnest(ARRAY['own hook', 'left hook', 'unknown hook']) id`);
  await client.end();
  await migrate(database.url);
  const store = openStore(database.url, createLogger("test", "silent"));
  onTestFinished(() => store.close().then(database.drop));

  const hers = await store.derivedAccess.of({ userId: "her", organizationId: "o" });
  expect(Object.fromEntries(hers.map(({ id, madeWith }) => [id, madeWith]))).toEqual({
    first: null,
    last: "first",
    "own hook": null,
    "left hook": "first",
  });
});
