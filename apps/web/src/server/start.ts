import { handleApiRequest, handleStripeRequest } from "@airfield/api";
import { createAuth } from "@airfield/auth";
import { type CoreServices, followSealingKey } from "@airfield/core";
import { openChangeFeed, openStore } from "@airfield/db";
import { errorMessage } from "@airfield/domain";
import { Jobs } from "@airfield/jobs";
import { createLogger } from "@airfield/log";
import { readWebSettings } from "@airfield/settings";
import { endingWith } from "./event-streams.ts";

const shutdownGraceMs = 2000;

function openServices(): CoreServices {
  const settings = readWebSettings();
  const log = createLogger("web", settings.AIRFIELD_LOG_LEVEL);
  const store = openStore(settings.AIRFIELD_DATABASE_URL, log);
  return {
    settings,
    log,
    store,
    changes: openChangeFeed(settings.AIRFIELD_DATABASE_URL, log),
    jobs: new Jobs(settings.AIRFIELD_VALKEY_URL, settings.AIRFIELD_QUEUE_PREFIX, log),
    auth: createAuth({ store, settings, log }),
    sealer: followSealingKey(store, settings.AIRFIELD_SEALING_KEY, log),
  };
}

/** Next exits once every connection has closed, which a live stream or a kept-alive socket would put off. */
function shutdownSignal(): AbortSignal {
  const shutdown = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) {
    process.once(signal, () => {
      shutdown.abort();
      setTimeout(() => process.exit(0), shutdownGraceMs);
    });
  }
  return shutdown.signal;
}

export function start(): void {
  try {
    const services = openServices();
    const shutdown = shutdownSignal();
    globalThis.airfieldServer = {
      services,
      handleStripe: (request) => handleStripeRequest(request, services),
      handleApi: async (request) => endingWith(shutdown, await handleApiRequest(request, services)),
    };
  } catch (error) {
    // Next would stay up and answer every request with 500.
    process.stderr.write(`The portal cannot start.\n${errorMessage(error)}\n`);
    process.exit(1);
  }
}
