import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { migrate } from "@airfield/db";
import { projectRoot, runProgram } from "@airfield/local";
import { generateMasterKeyFile } from "@airfield/pki";
import { createDatabase, startWeb } from "@airfield/testkit";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";

it("stops the set-up and a worker on a wrong or missing key, before any migration", async () => {
  const web = await startWeb();
  onTestFinished(web.close);
  const keyFile = web.environment.AIRFIELD_MASTER_KEY_FILE;
  const database = await createDatabase({ migrated: false });
  const client = new pg.Client(database.url);
  onTestFinished(() => client.end().then(database.drop));
  const folder = join(projectRoot, "prisma/migrations");
  const early = readdirSync(folder).sort().slice(0, 3);
  await migrate(
    database.url,
    early.map((name) => ({ name, sql: readFileSync(join(folder, name, "migration.sql"), "utf8") })),
  );
  await client.connect();
  await client.query(
    `INSERT INTO "Datastore" (id, name, "caCertificate", "adminCertificate", "sealedAdminKey", "signerCertificate", "sealedSignerKey", health)
     VALUES ('d', 'd', '', '', $1, '', '', '{}')`,
    [web.keyring.seal("key", "context")],
  );
  writeFileSync(`${keyFile}.wrong`, generateMasterKeyFile());
  const messages = { wrong: "is the wrong one for this database", absent: "is missing" };
  const starts = ["setup.ts", "main.ts"].flatMap((program) =>
    Object.entries(messages).map(async ([suffix, message]) => {
      const path = `${keyFile}.${suffix}`;
      const env = { ...web.environment, AIRFIELD_DATABASE_URL: database.url, AIRFIELD_MASTER_KEY_FILE: path };
      const options = { env, stdin: "{}", timeout: 90_000 };
      const result = await runProgram(process.execPath, [join(import.meta.dirname, "../src", program)], options);
      expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`${path} ${message}`) });
    }),
  );
  await Promise.all(starts);
  expect((await client.query("SELECT FROM _migrations")).rowCount).toBe(3);
});
