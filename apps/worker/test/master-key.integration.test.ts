import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { migrate, sealedColumns } from "@airfield/db";
import { credentialContext, joinTokenContext, regionKubeconfigContext } from "@airfield/domain";
import { homePath, projectRoot, runProgram, writePrivateFile } from "@airfield/local";
import { createKeyring, generateMasterKeyFile } from "@airfield/pki";
import { createDatabase, eventually, startPlatform } from "@airfield/testkit";
import { startReceiver } from "@airfield/testkit/billing";
import pg from "pg";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { readKeyring } from "../src/worker.ts";
import { org, spawnWorker } from "./support.ts";

let platform;
let receiver;
let keyFile;
let secrets;

const status = () => platform.api.admin.masterKey.get.query();
const rotate = () => platform.api.admin.masterKey.rotate.mutate();
const rotated = () => eventually(async () => expect((await status()).rotation).toBeNull()).then(status);
const addKey = (path) => writeFileSync(path, generateMasterKeyFile(readFileSync(path, "utf8")));
const newestKeyOnly = (path) => readFileSync(path, "utf8").trim().split("\n").at(-1);

async function openAll(keyring) {
  const opened = [];
  for (const { table, column, keys, context } of sealedColumns) {
    for (const row of await platform.sql(`SELECT * FROM "${table}" WHERE "${column}" <> ''`)) {
      opened.push(`${table}.${column} ${keyring.unseal(row[column], context(...keys.map((key) => row[key])))}`);
    }
  }
  return opened.sort();
}

/** Looks everywhere, so that it also finds a sealed value in a column that the rotation does not know. */
async function tablesSealedWith(label) {
  const found = [];
  for (const { tablename } of await platform.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
    const rows = await platform.sql(`SELECT FROM "${tablename}" t WHERE strpos(t::text, $1) > 0`, [`v1.${label}.`]);
    if (rows.length > 0) found.push(tablename);
  }
  return found.sort();
}

beforeAll(async () => {
  platform = await startPlatform({ worker: false, settings: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32" } });
  receiver = await startReceiver();
  keyFile = platform.environment.AIRFIELD_MASTER_KEY_FILE;
  const { api, core } = platform;
  const { id } = await api.clusters.create.mutate({ org, name: "shop" });
  const manifest = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}";
  await api.bundles.create.mutate({ org, name: "base", manifest, cluster: "shop" });
  const hook = await api.hooks.create.mutate({ org, url: receiver.url });
  await api.hooks.rotateSecret.mutate({ org, id: hook.id });
  await platform.sql(
    `INSERT INTO "JoinToken" ("clusterId", "organizationId", id, purpose, "sealedSecret", endpoint, "actorId", "createdBy", "expiresAt")
     SELECT id, "organizationId", 'abcdef', 'join', $1, '', '', '', now() + interval '1 day' FROM "Cluster"`,
    [core.sealer.seal("token", joinTokenContext(id, "abcdef"))],
  );
  const sealedKey = core.sealer.seal("retained", credentialContext("gone", "encryption-key"));
  const orphan = { kind: "prefix", name: "/gone/", state: "retained", reason: "Kept.", createdBy: "test" };
  const datastoreId = (await core.store.datastores.findEmbedded()).id;
  await core.store.orphans.add([{ ...orphan, datastoreId, clusterId: "gone", sealedKey }]);
  await core.store.regions.update("local", {
    sealedKubeconfig: core.sealer.seal("kubeconfig", regionKubeconfigContext("local")),
  });
  // A suspended cluster gets its keys, and no processes.
  await api.admin.orgs.suspend.mutate({ org, reason: "A test." });
  platform.startWorker();
  await eventually(async () => (await core.store.credentials.ofCluster(id)).length >= 13);
  secrets = await openAll(platform.keyring);
});
afterAll(() => Promise.all([platform?.close(), receiver?.stop()]));

it("knows every sealed column", async () => {
  const columns = await platform.sql(`
    SELECT table_name || '.' || column_name AS name FROM information_schema.columns
    WHERE table_schema = 'public' AND column_name LIKE 'sealed%'`);
  const known = sealedColumns.map(({ table, column }) => `${table}.${column}`);
  expect(columns.map(({ name }) => name).sort()).toEqual(known.sort());
});

it("refuses to rotate until the operator has added a key, and while the file lacks the current one", async () => {
  await expect(rotate()).rejects.toThrow("master-key generate --from");
  const before = readFileSync(keyFile);
  writeFileSync(keyFile, generateMasterKeyFile());
  await expect(rotate()).rejects.toThrow("no longer has the current key");
  writeFileSync(keyFile, before);
  expect(await status()).toMatchObject({ rotation: null, keys: [{ state: "current", values: secrets.length }] });
});

it("seals nothing with a new key until every worker has it, and then everything", async () => {
  const [{ label: former }] = (await status()).keys;
  const tables = ["Credential", "Datastore", "Hook", "JoinToken", "ManifestBundle", "Orphan", "Region"];
  expect(await tablesSealedWith(former)).toEqual(tables);
  const lateFile = `${keyFile}.late`;
  copyFileSync(keyFile, lateFile);
  addKey(keyFile);
  const late = platform.startWorker({ keyring: readKeyring(lateFile) }).services;
  await eventually(async () => (await platform.core.store.workers.list()).length === 2);
  // Either worker may be the one that is asked.
  await eventually(rotate);
  await eventually(async () => expect((await status()).rotation.message).toContain(`for ${late.workerName} to`));
  expect((await status()).keys).toMatchObject([{ state: "next", values: 0 }, { state: "current" }]);

  copyFileSync(keyFile, lateFile);
  const { keys, warnings } = await rotated();
  expect(keys).toMatchObject([
    { state: "current", values: secrets.length },
    { state: "former", values: 0 },
  ]);
  expect(warnings).toEqual([]);
  expect(await tablesSealedWith(former)).toEqual([]);
  expect(await openAll(createKeyring(newestKeyOnly(keyFile)))).toEqual(secrets);
  for (const sealer of [platform.core.sealer, late.keyring]) expect(sealer.seal("new", "c")).toContain(keys[0].label);
});

it("makes the key itself in a home, resumes after a crash, and reports a value that does not open", async () => {
  await platform.stopWorkers();
  await platform.sql(`UPDATE "JoinToken" SET "sealedSecret" = "sealedSecret" || 'damaged'`);
  const homeFile = homePath(platform.home, "masterKey");
  writePrivateFile(homeFile, readFileSync(keyFile, "utf8"));
  const crashing = spawnWorker(platform, { dieAfter: "reseal", environment: { AIRFIELD_MASTER_KEY_FILE: homeFile } });
  await eventually(rotate);
  await crashing.died;
  expect(await status()).toMatchObject({ rotation: { stage: "resealing" }, keys: [{ values: 1 }, {}, {}] });
  expect((await rotate()).keys).toHaveLength(3);

  platform.startWorker({ keyring: readKeyring(homeFile) });
  const { keys, warnings } = await rotated();
  expect(keys.map(({ values }) => values)).toEqual([secrets.length - 1, 1, 0]);
  expect(warnings).toEqual([expect.stringContaining("a former key still seals: 1")]);
  await platform.sql(`DELETE FROM "JoinToken"`);
  const others = secrets.filter((secret) => !secret.startsWith("JoinToken"));
  expect(await openAll(createKeyring(newestKeyOnly(homeFile)))).toEqual(others);
});

it("stops the set-up and a worker on a wrong or missing key, before any migration", async () => {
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
    [platform.keyring.seal("key", "context")],
  );
  writeFileSync(`${keyFile}.wrong`, generateMasterKeyFile());
  const messages = { wrong: "is the wrong one for this database", absent: "is missing" };
  const starts = ["setup.ts", "main.ts"].flatMap((program) =>
    Object.entries(messages).map(async ([suffix, message]) => {
      const path = `${keyFile}.${suffix}`;
      const env = { ...platform.environment, AIRFIELD_DATABASE_URL: database.url, AIRFIELD_MASTER_KEY_FILE: path };
      const options = { env, stdin: "{}", timeout: 90_000 };
      const result = await runProgram(process.execPath, [join(import.meta.dirname, "../src", program)], options);
      expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`${path} ${message}`) });
    }),
  );
  await Promise.all(starts);
  expect((await client.query("SELECT FROM _migrations")).rowCount).toBe(3);
});
