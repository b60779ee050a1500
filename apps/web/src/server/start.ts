import { handleApiRequest, handleStripeRequest, metricsHandler } from "@airfield/api";
import { createAuth } from "@airfield/auth";
import { type CoreServices, followSealingKey } from "@airfield/core";
import { openChangeFeed, openStore, type Store } from "@airfield/db";
import { errorMessage, refuseField } from "@airfield/domain";
import { openJobs } from "@airfield/jobs";
import { createLogger } from "@airfield/log";
import { readWebSettings } from "@airfield/settings";
import { shutdownSignal } from "./shutdown.ts";

/** Without a home nobody hands the portal the master key's public half. The migration has put it in Postgres. */
async function storedSealingKey(store: Store): Promise<string> {
  const current = await store.masterKeys.inSlot("current").catch((error: unknown) => {
    throw refuseField("AIRFIELD_DATABASE_URL", `Postgres cannot be read. ${errorMessage(error)}`);
  });
  if (current === undefined) throw new Error("The database is not set up. Run `lib/setup.js migrate` first.");
  return current.sealingKey;
}

async function openServices(): Promise<CoreServices> {
  const settings = readWebSettings();
  const log = createLogger("web", settings.AIRFIELD_LOG_LEVEL);
  const store = openStore(settings.AIRFIELD_DATABASE_URL, log);
  const jobs = openJobs(settings.AIRFIELD_VALKEY_URL, settings.AIRFIELD_QUEUE_PREFIX, log);
  return {
    settings,
    log,
    store,
    clock: store.clock,
    changes: openChangeFeed(settings.AIRFIELD_DATABASE_URL, log),
    jobs,
    auth: createAuth({ store, settings, log, counters: jobs }),
    sealer: followSealingKey(store, settings.AIRFIELD_SEALING_KEY ?? (await storedSealingKey(store)), log),
  };
}

export async function start(): Promise<void> {
  try {
    const services = await openServices();
    const shutdown = shutdownSignal(services.settings.AIRFIELD_SHUTDOWN_GRACE);
    globalThis.airfieldServer = {
      services,
      handleMetrics: metricsHandler(services),
      handleStripe: (request) => handleStripeRequest(request, services),
      handleApi: (request) => handleApiRequest(request, services, shutdown),
    };
  } catch (error) {
    // Next would stay up and answer every request with 500.
    process.stderr.write(`The portal cannot start.\n${errorMessage(error)}\n`);
    process.exit(1);
  }
}
