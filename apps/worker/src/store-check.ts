import { masterKeyLabelsInUse } from "@airfield/db";
import { errorMessage, refuseField } from "@airfield/domain";
import { openJobs } from "@airfield/jobs";
import { createLogger } from "@airfield/log";
import type { SharedSettings } from "@airfield/settings";

async function pingValkey(settings: SharedSettings): Promise<void> {
  const jobs = openJobs(settings.AIRFIELD_VALKEY_URL, settings.AIRFIELD_QUEUE_PREFIX, createLogger("setup", "silent"));
  await jobs.ping().finally(() => jobs.close());
}

/** Names the setting and the cause when Postgres or Valkey cannot be used. It writes nothing. */
export async function checkStores(settings: SharedSettings): Promise<void> {
  await masterKeyLabelsInUse(settings.AIRFIELD_DATABASE_URL).catch((error: unknown) => {
    throw refuseField("AIRFIELD_DATABASE_URL", `Postgres cannot be used: ${errorMessage(error)}`);
  });
  await pingValkey(settings).catch((error: unknown) => {
    throw refuseField("AIRFIELD_VALKEY_URL", `Valkey cannot be used: ${errorMessage(error)}`);
  });
}
