// Run once by `airfield up`, before web and worker. It reads JSON on stdin and prints one line of JSON.
import { json } from "node:stream/consumers";
import { createAuth } from "@airfield/auth";
import { bootstrapOperator } from "@airfield/core";
import { migrate, openStore, type Store } from "@airfield/db";
import { credentialContext, errorMessage, type Keyring } from "@airfield/domain";
import { createLogger } from "@airfield/log";
import { registerEmbeddedDatastore } from "@airfield/reconciler";
import { readWorkerSettings } from "@airfield/settings";
import { readKeyring } from "./master-key.ts";

interface SetupRequest {
  datastore: Parameters<typeof registerEmbeddedDatastore>[1];
  needToken: boolean;
}

async function checkMasterKey(store: Store, keyring: Keyring, path: string): Promise<void> {
  const [sample] = await store.credentials.byExpiry(1);
  try {
    if (sample) keyring.unseal(sample.sealedKey, credentialContext(sample.clusterId, sample.name));
  } catch (error) {
    throw new Error(`The master key at ${path} does not open what Postgres holds. ${errorMessage(error)}`);
  }
}

async function setUp({ datastore, needToken }: SetupRequest): Promise<object> {
  const settings = readWorkerSettings();
  const log = createLogger("setup", "warn", process.stderr);
  const keyring = readKeyring(settings.AIRFIELD_MASTER_KEY_FILE);
  await migrate(settings.AIRFIELD_DATABASE_URL);
  const store = openStore(settings.AIRFIELD_DATABASE_URL, log);
  try {
    await checkMasterKey(store, keyring, settings.AIRFIELD_MASTER_KEY_FILE);
    await store.regions.registerLocal();
    await registerEmbeddedDatastore({ store, sealer: keyring }, datastore);
    return await bootstrapOperator({ store, settings, auth: createAuth({ store, settings, log }) }, { needToken });
  } finally {
    await store.close();
  }
}

try {
  console.log(JSON.stringify(await setUp((await json(process.stdin)) as SetupRequest)));
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 1;
}
