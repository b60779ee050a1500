import { EventEmitter, once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { followSealingKey } from "@airfield/core";
import { sealedColumns } from "@airfield/db";
import { credentialContext, joinTokenContext, regionKubeconfigContext } from "@airfield/domain";
import { homePath, writePrivateFile } from "@airfield/local";
import { createKeyring, generateMasterKeyFile } from "@airfield/pki";
import { startReceiver } from "@airfield/testkit/billing";
import { startSimulation } from "@airfield/testkit/simulation";
import { afterEach, beforeEach, expect, it } from "vitest";
import { readKeyring } from "../src/worker.ts";
import { org } from "./support.ts";

let sim;
let receiver;
let keyFile;
let secrets;

const status = () => sim.api.admin.masterKey.get.query();
const rotate = () => sim.api.admin.masterKey.rotate.mutate();
const addKey = (path) => writeFileSync(path, generateMasterKeyFile(readFileSync(path, "utf8")));
const newestKeyOnly = (path) => readFileSync(path, "utf8").trim().split("\n").at(-1);

async function rotated() {
  await sim.advance("20s", { every: "5s" });
  const seen = await status();
  expect(seen.rotation).toBeNull();
  return seen;
}

async function openAll(keyring) {
  const opened = [];
  for (const { table, column, keys, context } of sealedColumns) {
    for (const row of await sim.sql(`SELECT * FROM "${table}" WHERE "${column}" <> ''`)) {
      opened.push(`${table}.${column} ${keyring.unseal(row[column], context(...keys.map((key) => row[key])))}`);
    }
  }
  return opened.sort();
}

/** Looks everywhere, so that it also finds a sealed value in a column that the rotation does not know. */
async function tablesSealedWith(label) {
  const found = [];
  for (const { tablename } of await sim.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
    const rows = await sim.sql(`SELECT FROM "${tablename}" t WHERE strpos(t::text, $1) > 0`, [`v1.${label}.`]);
    if (rows.length > 0) found.push(tablename);
  }
  return found.sort();
}

beforeEach(async () => {
  sim = await startSimulation({ settings: { AIRFIELD_HOOK_ALLOW_CIDRS: "127.0.0.1/32" } });
  receiver = await startReceiver();
  keyFile = sim.environment.AIRFIELD_MASTER_KEY_FILE;
  const { api, core } = sim;
  const { id } = await api.clusters.create.mutate({ org, name: "shop" });
  const manifest = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}";
  await api.bundles.create.mutate({ org, name: "base", manifest, cluster: "shop" });
  const hook = await api.hooks.create.mutate({ org, url: receiver.url });
  await api.hooks.rotateSecret.mutate({ org, id: hook.id });
  await sim.sql(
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
  await sim.ready("shop");
  secrets = await openAll(sim.keyring);
});
afterEach(() => Promise.all([sim?.close(), receiver?.stop()]));

it("knows every sealed column", async () => {
  const columns = await sim.sql(`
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
  const tables = ["BundleFile", "Credential", "Datastore", "Hook", "JoinToken", "Orphan", "Region"];
  expect(await tablesSealedWith(former)).toEqual(tables);
  const lateFile = `${keyFile}.late`;
  copyFileSync(keyFile, lateFile);
  addKey(keyFile);
  const late = sim.startWorker({ keyring: readKeyring(lateFile) }).services;
  await sim.settle();
  await rotate();
  await sim.advance("1m");
  expect((await status()).rotation.message).toContain(`for ${late.workerName} to`);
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
  expect(late.keyring.seal("new", "c")).toContain(keys[0].label);
});

it("rotates without a pause when the worker reports its new key just after the rotation has looked", async () => {
  await sim.stopWorkers();
  const homeFile = homePath(sim.home, "masterKey");
  writePrivateFile(homeFile, readFileSync(keyFile, "utf8"));
  const { workers } = sim.startWorker({ keyring: readKeyring(homeFile) }).services.store;
  const announce = workers.announce.bind(workers);
  workers.announce = (...report) => setTimeout(100).then(() => announce(...report));
  await sim.settle();
  await rotate();
  await sim.settle();
  expect((await status()).keys[0]).toMatchObject({ state: "current", values: secrets.length });
  expect((await status()).keys).toHaveLength(2);
});

it("has web seal with the new key from its next check on", async () => {
  // Web checks beside the simulation, so only its pauses tell that a check has ended.
  const pauses = new EventEmitter();
  const clock = { sleep: () => new Promise((resume) => pauses.emit("pause", resume)) };
  const { masterKeys } = sim.core.store;
  const former = await masterKeys.inSlot("current");
  const sealer = followSealingKey({ masterKeys, clock }, former.sealingKey, sim.core.log);
  const [resume] = await once(pauses, "pause");
  addKey(keyFile);
  await rotate();
  const { keys } = await rotated();
  expect(sealer.seal("new", "c")).toContain(former.label);
  resume();
  await once(pauses, "pause");
  expect(sealer.seal("new", "c")).toContain(keys[0].label);
  sealer.close();
});

it("makes the key itself in a home, resumes after a crash, and reports a value that does not open", async () => {
  await sim.stopWorkers();
  await sim.sql(`UPDATE "JoinToken" SET "sealedSecret" = "sealedSecret" || 'damaged'`);
  const homeFile = homePath(sim.home, "masterKey");
  writePrivateFile(homeFile, readFileSync(keyFile, "utf8"));
  sim.startWorker({ keyring: readKeyring(homeFile) });
  sim.crashAfter(/reseal/);
  await sim.settle();
  await rotate();
  await sim.settle();
  expect(await status()).toMatchObject({ rotation: { stage: "resealing" }, keys: [{ values: 1 }, {}] });
  expect((await rotate()).keys).toHaveLength(2);

  sim.startWorker({ keyring: readKeyring(homeFile) });
  const { keys, warnings } = await rotated();
  expect(keys.map(({ values }) => values)).toEqual([secrets.length - 1, 1]);
  expect(warnings).toEqual([expect.stringContaining("a former key still seals: 1")]);
  await sim.sql(`DELETE FROM "JoinToken"`);
  const others = secrets.filter((secret) => !secret.startsWith("JoinToken"));
  expect(await openAll(createKeyring(newestKeyOnly(homeFile)))).toEqual(others);
});
