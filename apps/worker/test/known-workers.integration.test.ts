import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createLogger } from "@airfield/log";
import { generateMasterKeyFile } from "@airfield/pki";
import { declareControllers, Runner } from "@airfield/reconciler";
import { readWorkerSettings } from "@airfield/settings";
import { createDatabase, removeFolder, scratchFolder, startValkey } from "@airfield/testkit";
import { expect, it, onTestFinished } from "vitest";
import { closeWorkerServices, openWorkerServices, readKeyring } from "../src/worker.ts";

/** Two workers, of which only `early` has the next key. Valkey is down, so it could tell of neither. */
async function rotationUnderWay() {
  const [database, valkey, folder] = await Promise.all([createDatabase(), startValkey(), scratchFolder("keys")]);
  await valkey.close();
  const firstKey = generateMasterKeyFile();
  const [early, late] = ["early", "late"].map((name) => {
    const path = join(folder, name);
    writeFileSync(path, firstKey);
    const settings = readWorkerSettings({
      AIRFIELD_PUBLIC_URL: "http://127.0.0.1",
      AIRFIELD_DATABASE_URL: database.url,
      AIRFIELD_VALKEY_URL: valkey.url,
      AIRFIELD_AUTH_SECRET: "s".repeat(64),
      AIRFIELD_MASTER_KEY_FILE: path,
    });
    const services = openWorkerServices({ settings, keyring: readKeyring(path), log: createLogger("test", "silent") });
    const controllers = declareControllers(settings).filter((each) => each.name.startsWith("master key"));
    return { path, services, runner: new Runner(services, controllers) };
  });
  onTestFinished(async () => {
    await Promise.all([early, late].map(({ services }) => closeWorkerServices(services)));
    await database.drop();
    removeFolder(folder);
  });
  async function check(times, ...workers) {
    for (const { runner } of Array(times).fill(workers).flat()) {
      runner.checkDue({ pausesUpToMs: 1000 });
      await runner.idle();
    }
  }
  await check(1, early, late);
  const { store, keyring } = early.services;
  writeFileSync(early.path, generateMasterKeyFile(firstKey));
  await store.masterKeys.propose(keyring.reload().newest);
  return { early, late, store, check, isWaiting: async () => (await store.masterKeys.inSlot("next")) !== undefined };
}

it("activates no key while a live worker lacks it, even one whose key file is damaged", async () => {
  const { early, late, check, isWaiting } = await rotationUnderWay();
  await check(35, early, late);
  expect(await isWaiting()).toBe(true);
  writeFileSync(late.path, "damaged");
  await check(35, early, late);
  expect(await isWaiting()).toBe(true);
  writeFileSync(late.path, readFileSync(early.path));
  await check(2, late, early);
  expect(await isWaiting()).toBe(false);
});

it("goes on without a worker that has been silent for thirty checks, and then writes no more heartbeats", async () => {
  const { early, store, check, isWaiting } = await rotationUnderWay();
  await check(30, early);
  expect(await isWaiting()).toBe(true);
  await check(2, early);
  expect(await isWaiting()).toBe(false);
  await check(1, early);
  const workers = await store.workers.list();
  expect(workers).toMatchObject([{ name: early.services.workerName }]);
  await check(3, early);
  expect(await store.workers.list()).toEqual(workers);
});

it("does not wait for a worker that has stopped", async () => {
  const { early, late, check, isWaiting } = await rotationUnderWay();
  await closeWorkerServices(late.services);
  await check(2, early);
  expect(await isWaiting()).toBe(false);
});
