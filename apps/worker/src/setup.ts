// Run once by `airfield up`, before web and worker. It reads JSON on stdin and prints one line of JSON.
import { json } from "node:stream/consumers";
import { createAuth } from "@airfield/auth";
import { bootstrapOperator } from "@airfield/core";
import { migrate, openStore } from "@airfield/db";
import { errorMessage } from "@airfield/domain";
import { createLogger } from "@airfield/log";
import { registerEmbeddedDatastore } from "@airfield/reconciler";
import { readWorkerSettings } from "@airfield/settings";
import { adoptMasterKey, checkMasterKey } from "./master-keys/check.ts";
import { readKeyring } from "./master-keys/key-file.ts";

interface SetupRequest {
  datastore: Parameters<typeof registerEmbeddedDatastore>[1];
  needToken: boolean;
}

async function setUp({ datastore, needToken }: SetupRequest): Promise<object> {
  const settings = readWorkerSettings();
  const log = createLogger("setup", "warn", process.stderr);
  const keyring = readKeyring(settings.AIRFIELD_MASTER_KEY_FILE);
  await checkMasterKey(settings.AIRFIELD_DATABASE_URL, keyring);
  await migrate(settings.AIRFIELD_DATABASE_URL);
  const store = openStore(settings.AIRFIELD_DATABASE_URL, log);
  try {
    await adoptMasterKey(store, keyring);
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
