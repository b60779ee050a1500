// What has to happen before web and worker start: in a home through `airfield up`, or as the chart's job.
import { json } from "node:stream/consumers";
import { adaptRestoredDatabase, bootstrapOperator } from "@airfield/core";
import { migrate, openStore, type Store } from "@airfield/db";
import { errorMessage } from "@airfield/domain";
import { createLogger } from "@airfield/log";
import { adoptMasterKey, type KeyFile, registerEmbeddedDatastore } from "@airfield/reconciler";
import { readWorkerSettings, refuseUnknownSettings, type WorkerSettings } from "@airfield/settings";
import { checkMasterKey } from "./master-keys/check.ts";
import { readKeyring } from "./master-keys/key-file.ts";
import { checkStores } from "./store-check.ts";

interface HomeRequest {
  datastore: Parameters<typeof registerEmbeddedDatastore>[1];
  needToken: boolean;
  /** When the archive that the database has just come from was taken. */
  restoredFrom?: string;
}

const usage = "Give one of: migrate, migrate --restored-from TIME, operator, operator --token.";
const log = createLogger("setup", "warn", process.stderr);

async function withStore<Result>(settings: WorkerSettings, work: (store: Store) => Promise<Result>): Promise<Result> {
  const store = openStore(settings.AIRFIELD_DATABASE_URL, log);
  return work(store).finally(() => store.close());
}

function pastTime(text: string): Date {
  const time = new Date(text);
  if (/^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(text) && time <= new Date()) return time;
  throw new Error(`--restored-from: ${JSON.stringify(text)} is not a past time in UTC, such as 2027-01-01T03:00:00Z.`);
}

/** Gives the names of the migrations that it applied. */
async function prepareDatabase(
  settings: WorkerSettings,
  keyring: KeyFile,
  store: Store,
  restoredFrom: Date | undefined,
): Promise<string[]> {
  await checkMasterKey(settings.AIRFIELD_DATABASE_URL, keyring);
  const applied = await migrate(settings.AIRFIELD_DATABASE_URL);
  await adoptMasterKey(store, keyring);
  if (restoredFrom !== undefined) await adaptRestoredDatabase(store, restoredFrom);
  return applied;
}

/** Reads its request on stdin. */
async function setUpHome(settings: WorkerSettings): Promise<string> {
  if (settings.AIRFIELD_HOME === undefined) throw new Error(usage);
  const { datastore, needToken, restoredFrom } = (await json(process.stdin)) as HomeRequest;
  const keyring = readKeyring(settings.AIRFIELD_MASTER_KEY_FILE);
  return withStore(settings, async (store) => {
    await prepareDatabase(settings, keyring, store, restoredFrom === undefined ? undefined : new Date(restoredFrom));
    await store.regions.registerLocal();
    await registerEmbeddedDatastore({ store, sealer: keyring }, datastore);
    return JSON.stringify(await bootstrapOperator({ store, settings }, { needToken }));
  });
}

/** Makes no operator, since the link to that account must not stand in a job's log. */
async function runMigration(settings: WorkerSettings, restoredFrom?: Date): Promise<string> {
  refuseUnknownSettings();
  if (settings.AIRFIELD_BACKUP_URL === undefined && settings.AIRFIELD_HOME === undefined) {
    throw new Error("AIRFIELD_BACKUP_URL: It is needed without a home. Name a bucket, or a folder that workers share.");
  }
  const keyring = readKeyring(settings.AIRFIELD_MASTER_KEY_FILE);
  await checkStores(settings);
  const { length } = await withStore(settings, (store) => prepareDatabase(settings, keyring, store, restoredFrom));
  return length === 0 ? "The database is up to date." : `Applied ${length} migration${length === 1 ? "" : "s"}.`;
}

async function admitOperator(settings: WorkerSettings, needToken: boolean): Promise<string> {
  const wanted = { needToken, tokenName: "setup" };
  return JSON.stringify(await withStore(settings, (store) => bootstrapOperator({ store, settings }, wanted)), null, 2);
}

const [, , ...args] = process.argv;
const tasks = new Map<string, (settings: WorkerSettings) => Promise<string>>([
  ["migrate", runMigration],
  [`migrate --restored-from ${args[2]}`, (settings) => runMigration(settings, pastTime(args[2] ?? ""))],
  ["operator", (settings) => admitOperator(settings, false)],
  ["operator --token", (settings) => admitOperator(settings, true)],
  ["", setUpHome],
]);

try {
  const task = tasks.get(args.join(" "));
  if (task === undefined) throw new Error(usage);
  console.log(await task(readWorkerSettings()));
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 1;
}
