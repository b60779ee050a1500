import { createDatabase, openSql } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { bundledMigrations, migrate } from "../src/index.ts";

it("counts what was applied before there were Helm hooks as installed", async () => {
  const database = await createDatabase({ migrated: false });
  await migrate(
    database.url,
    bundledMigrations().filter(({ name }) => name < "20270103130500"),
  );
  const { sql, end } = openSql(database.url);
  onTestFinished(() => end().then(database.drop));
  // Each has revision 3. Beside its name: the revision that the cluster reported on, and its objects' state and uid.
  const bundles = [
    ["applied", 3, "applied", "uid"],
    ["asleep", 2, "applied", "uid"],
    ["refused", 3, "rejected", "uid"],
    ["unmade", 3, "rejected", null],
  ];
  const sets = JSON.stringify(bundles.map(([name, revision]) => ({ name: `bundle/${name}`, revision })));
  await sql(`ALTER TABLE "ApplyJob" DROP CONSTRAINT "ApplyJob_clusterId_fkey"`);
  await sql(`INSERT INTO "Organization" (id, slug) VALUES ('o', 'o')`);
  await sql(`INSERT INTO "ApplyJob" ("clusterId", "organizationId", sets) VALUES ('c', 'o', $1)`, [sets]);
  for (const [name, , state, uid] of bundles) {
    await sql(
      `INSERT INTO "ManifestBundle" (id, name, "organizationId", revision, "sealedObjects", "objectCount", "authorId", "authorName", "updatedAt")
       VALUES ($1, $1, 'o', 3, 'sealed', 1, 'a', 'a', now())`,
      [name],
    );
    await sql(
      `INSERT INTO "AppliedObject" ("clusterId", "bundleId", "set", key, "apiVersion", kind, name, state, uid, leaving, message, digest, "changedAt")
       VALUES ('c', $1, 'bundle/' || $1, 'Job/batch/default/seed', 'batch/v1', 'Job', 'seed', $2, $3, false, '', '', now())`,
      [name, state, uid],
    );
  }
  await migrate(database.url);
  expect(await sql(`SELECT "bundleId", "installedRevision", "renderId" FROM "BundleRelease" ORDER BY 1`)).toEqual([
    { bundleId: "applied", installedRevision: 3, renderId: "applied" },
    { bundleId: "asleep", installedRevision: 0, renderId: "asleep" },
    { bundleId: "refused", installedRevision: 0, renderId: "refused" },
  ]);
});
